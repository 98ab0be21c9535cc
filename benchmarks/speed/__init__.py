"""Handrail beside its peers, on one workload and one disk."""
