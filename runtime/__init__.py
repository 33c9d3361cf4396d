"""The C that generated files embed. Names that start with be_ or BE_ take a backend's name instead."""
