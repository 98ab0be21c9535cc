"""Labelled cases, run in a journal of their own and scored."""
