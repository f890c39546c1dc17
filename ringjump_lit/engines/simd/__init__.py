"""What the compiled engines are built from: vector types and memory access for Numba, compiling and its cache."""
