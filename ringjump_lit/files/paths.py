"""List the inputs of a batch, and derive a distinct output path for each."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ringjump_lit.core.atomic_write import InputFiles
from ringjump_lit.files.read import FORMATS_BY_SUFFIX, is_literal


def expand_directories(arguments: Iterable[str], kernel_argument: str) -> tuple[list[str], list[str]]:
    """Return `arguments` with each directory replaced by its images, and a note on each directory's other entries."""
    inputs, notes, kernel_file = [], [], InputFiles([kernel_argument])
    for argument in arguments:
        if is_literal(argument) or not os.path.isdir(argument):
            inputs.append(argument)
            continue
        entries = sorted(Path(argument).glob("[!.]*"))
        supported = (path for path in entries if path.suffix.lower() in FORMATS_BY_SUFFIX)
        images = [path for path in supported if not path.is_dir() and path not in kernel_file]
        if not images:
            raise ValueError(f"the directory {argument} has no images in a supported format")
        if skipped := [path.name for path in sorted(set(entries) - set(images))]:
            names = ", ".join(skipped if len(skipped) <= 3 else [*skipped[:3], "…"])
            notes.append(f"{argument}: skipped {len(skipped)} entries that are not supported images: {names}")
        inputs += map(str, images)
    return list(dict.fromkeys(inputs)), notes


def build_output_paths(inputs: list[str], output_directory: Path, suffix: str) -> list[Path]:
    """Return a path for each input: a.png gives a.npy. Inputs with equal stems keep their suffix or get a number."""
    input_paths = [Path("image" if argument == "-" or is_literal(argument) else argument) for argument in inputs]
    # Some file systems are case-insensitive.
    stem_counts = Counter(path.stem.casefold() for path in input_paths)
    used_keys, output_paths = set(), []
    for input_path in input_paths:
        stem = input_path.stem if stem_counts[input_path.stem.casefold()] == 1 else input_path.name
        path, copy_number = output_directory / f"{stem}{suffix}", 1
        while (key := os.path.realpath(path).casefold()) in used_keys:
            copy_number += 1
            path = output_directory / f"{stem}-{copy_number}{suffix}"
        used_keys.add(key)
        output_paths.append(path)
    return output_paths
