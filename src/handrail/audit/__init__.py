"""Verifying, exporting, erasing and backing up the journal.

A chain shows by itself that none of its events was changed. It cannot show that it is the chain
that was first written, or that a run is gone: for that, a checkpoint is kept somewhere else.
"""
