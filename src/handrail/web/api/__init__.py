"""The JSON API: its routes, and the shapes that they take and give."""
