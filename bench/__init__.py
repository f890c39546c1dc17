"""Side-by-side timings. See docs/speed.md for the method."""
