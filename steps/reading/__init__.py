"""From a file to a checked `Invoice`."""
