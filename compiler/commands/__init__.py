"""One module for each command. Each has register(subparsers), and imports heavy parts only when it runs."""
