"""Reading an ONNX model as a graph of layers; `reader.py` is the entry point. These modules need `onnx`."""
