"""The workload, written once for each engine. Only the one being measured is imported."""
