"""Nested validation, metrics and statistical tests."""
