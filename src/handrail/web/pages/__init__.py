"""The routes that a browser visits."""
