"""The public functions, and the one front end that validates a call, selects an engine and runs it."""
