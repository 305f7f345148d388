"""The figures. Each has a plot function, and a function that makes it a chart of a report."""
