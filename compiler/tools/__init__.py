"""What compiles, runs, checks and measures the generated code."""
