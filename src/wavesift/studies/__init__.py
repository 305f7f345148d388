"""Whole studies: data in, one result object out."""
