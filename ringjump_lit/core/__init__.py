"""What every other package shares: problem records, validation, conversion, atomic writes and formatting."""
