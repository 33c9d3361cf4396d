"""What the tests of the compiled code share."""
