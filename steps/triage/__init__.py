"""Sorting requests by their likeness to labelled examples, under a stated bound on errors."""
