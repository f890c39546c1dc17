"""The compiled engines of `conv2d`, with their microkernel and error bounds."""
