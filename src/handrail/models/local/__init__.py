"""The embedded model: fetched once, converted once, and run inside this process."""
