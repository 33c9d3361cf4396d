"""Plans a class-group action: which units share a pair of points, in what order, and on which strategy."""
