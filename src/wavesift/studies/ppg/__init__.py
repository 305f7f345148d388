"""The PPG study: from recordings and ratings to classifiers and their error."""
