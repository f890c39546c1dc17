"""The engines of `conv_layer` and `conv_transpose_layer`."""
