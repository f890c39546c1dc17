"""The report of a check, as data, JSON, text and HTML."""
