"""Machine code on disk. A file that is damaged, or cannot be written, only costs a compilation."""

import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from ringjump_lit.core.atomic_write import write_atomically


def _compute_checksum(contents: bytes) -> bytes:
    return zlib.crc32(contents).to_bytes(4)


class _ChecksummedFiles:
    """Replaces Numba's index and data files, whose contents it would execute without validation."""

    def __init__(self, directory: str, name: str) -> None:
        self._directory, self._name = Path(directory), name

    def _get_path(self, key: Any) -> Path:
        return self._directory / f"{self._name}.{_compute_checksum(f'{numba.__version__}{key}'.encode()).hex()}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            contents = self._get_path(key).read_bytes()
            if contents[4:] and contents[:4] == _compute_checksum(contents[4:]):
                return pickle.loads(contents[4:])
        return None

    def save(self, key: Any, data: Any) -> None:
        contents = dumps(data)
        write_atomically(self._get_path(key), _compute_checksum(contents) + contents)


class ChecksummedCache(FunctionCache):
    """Numba's cache for one function, in the directory that Numba selects."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _ChecksummedFiles(self.cache_path, self._impl.filename_base)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the function's closure, which the function's name already identifies.
        return signature, codegen.magic_tuple()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
