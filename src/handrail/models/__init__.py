"""Model back ends, each behind the interface in `backend` and opened through `specs`."""
