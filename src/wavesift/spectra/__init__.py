"""Spectra, their axis, and the steps that prepare them."""
