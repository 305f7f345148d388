"""Compiled code. A change to any file here empties the cache of every kernel."""
