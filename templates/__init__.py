"""Jinja2 layouts of the generated files."""
