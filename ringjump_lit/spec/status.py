"""How a call can end. A worker process imports this module, so it depends on nothing else."""

from enum import StrEnum, auto


class Status(StrEnum):
    RETURNED = auto()  # It returned an array of numbers.
    MALFORMED = auto()  # It returned something else.
    RAISED = auto()
    UNSUPPORTED = auto()  # The backend declined the call.
    CRASHED = auto()  # The process ended with a signal or an access violation.
    EXITED = auto()  # The process ended with an exit status.
    STOPPED = auto()  # The checker stopped it: at a limit, or because it called exit() or input().
    NOT_RUN = auto()


class Defect(StrEnum):
    """What is malformed about a returned value."""

    NONE = auto()  # The value is None.
    ELLIPSIS = auto()  # The value is `...`, from an exercise's template.
    NONE_ELEMENT = auto()  # A row or an element is None.
    TOO_LARGE = auto()
    OTHER = auto()
