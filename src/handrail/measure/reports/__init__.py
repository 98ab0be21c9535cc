"""Figures as sentences, tables and charts, laid out once for the terminal and the browser."""
