"""The people who decide tasks: who they are, what they may do, and how they are told."""
