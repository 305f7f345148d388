"""Variable selection methods, one to a file. `table` lists them."""
