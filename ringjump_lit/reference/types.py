"""Aliases for the array types that the package uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Float64Array = NDArray[np.float64]
Int64Array = NDArray[np.int64]
NumericArray = NDArray[Any]  # Of any boolean, integer or floating-point dtype.
