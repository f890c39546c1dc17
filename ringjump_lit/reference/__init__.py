"""The definition of every result: geometry, dilation, borders, rounding and the layers, as plain loops."""
