"""Running the code under test: loading it, inferring its calling convention, and limiting its time and memory."""
