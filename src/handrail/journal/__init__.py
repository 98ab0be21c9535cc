"""The journal: what happened in each run, and who decided.

A run is a chain of typed events, each hashed with the one before. Whatever may be personal lies
outside the chain, as JSON under a salted digest, so that it can be erased. The rows for listing
runs and tasks are derived from the events, in the transaction that appends them.
"""
