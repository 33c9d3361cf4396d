"""The two levels of IR, kernels and programs, with their printer and interpreter."""
