"""Folds and splits, subset scorers and their kernels."""
