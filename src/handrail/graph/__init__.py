"""Declaring workflows and tracing them into graphs. Nothing here runs a step."""
