"""Faster ways to the predictions that SVC, a random forest and XGBoost would make on subsets.

Each prepares a fold once and reuses that for every subset. One is taken only for two classes,
for settings that it knows, and after it has reproduced the estimator's own scores on the data.
"""
