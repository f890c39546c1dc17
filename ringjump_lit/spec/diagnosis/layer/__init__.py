"""Grouping a layer's failures into faults, shrinking each fault, and identifying its mistake."""
