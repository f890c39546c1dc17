"""Each library as one function `conv`, which forwards every parameter or raises NotImplementedError.

A reproducer script contains a whole adapter. So adapters are short, and import only `onnx_model` from this package.
"""
