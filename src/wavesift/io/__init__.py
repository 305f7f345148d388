"""Reading tables, instrument files and recordings; saving models and results."""
