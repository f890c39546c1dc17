"""Errors that name the argument at fault in a field, so that no caller has to parse their text."""


class ArgumentError(Exception):
    """The argument `parameter` is invalid. `reason` completes a sentence that starts with its name."""

    def __init__(self, parameter: str, reason: str) -> None:
        super().__init__(parameter, reason)
        self.parameter = parameter
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.parameter} {self.reason}"


class ArgumentValueError(ArgumentError, ValueError):
    """An argument has the right type and an invalid value."""


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument has an invalid type."""
