"""One fault, as a report presents it."""

from dataclasses import dataclass

from ringjump_lit.spec.diagnosis.catalogue import CatalogueEntry
from ringjump_lit.spec.diagnosis.conv2d.window import MeasuredWindow
from ringjump_lit.spec.results import Failure


@dataclass(frozen=True)
class Finding:
    """A fault, the known mistake that explains it if any, and the smallest case that it fails."""

    sentence: str
    mistake: CatalogueEntry | None = None
    rules: tuple[str, ...] = ()  # The rules that the fault breaks.
    code: tuple[str, ...] = ()  # The line that raised, or a wrapper to copy.
    example: Failure | None = None
    reproduction: str = ""  # One line that repeats the call of `example`.
    window: MeasuredWindow | None = None
    pattern: str | None = None  # The conditions that its failures share.
    failure_count: int = 0  # In a layer tier, the number of failures that it explains.
    script: str = ""  # Reproduces `example` without this package.
    case_file: str = ""  # `example` as the text of a case file.
