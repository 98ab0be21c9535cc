"""Intervals and tests. SciPy is imported on first use, so a workflow may import these."""
