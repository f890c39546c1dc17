"""The fields that the catalogues of conv2d mistakes and of layer mistakes share."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class CatalogueEntry:
    """A known mistake: the `rule` that it breaks, its message for the user, and the path of the `chapter` on it."""

    id: str
    rule: str
    sentence: str
    chapter: str
