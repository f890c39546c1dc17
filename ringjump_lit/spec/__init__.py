"""Check anyone's conv2d against the spec cases, and name its mistakes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
