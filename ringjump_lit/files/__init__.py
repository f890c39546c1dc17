"""Reading and writing files."""

from ringjump_lit.core.atomic_write import drafted, written_whole

__all__ = ["drafted", "written_whole"]
