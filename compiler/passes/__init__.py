"""Passes: pure functions from one form of a program to the next."""
