"""Schemes turn a spec into a program."""
