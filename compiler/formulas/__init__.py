"""Curve and isogeny formulas over an abstract field element: the only copy."""
