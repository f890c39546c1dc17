"""Figures of a convolution, of its coverage, and of an image beside its output."""
