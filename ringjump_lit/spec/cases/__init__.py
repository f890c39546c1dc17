"""Written and generated cases, their file format, and known-failure lists."""
