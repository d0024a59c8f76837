"""Paths as people type them, where no shell has expanded them."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path


def typed_path(text: str) -> Path:
    # A file dropped on a terminal arrives in quotes. Path.expanduser raises on an unknown user.
    return Path(os.path.expanduser(text.strip().strip("\"'").replace("\0", "")))  # noqa: PTH111


def expanded(paths: Iterable[Path]) -> list[Path]:
    """Only * and ? are wildcards. A pattern with no match stays, so that the error names it."""
    files: list[Path] = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")
        matches = [] if os.path.lexists(path) else sorted(glob.glob(pattern))  # noqa: PTH207
        files += map(Path, matches or [str(path)])
    return files


def path_from(folder: Path, file: Path) -> str:
    """Relative, and with slashes, so that it holds when both are moved to another system."""
    try:
        return os.path.relpath(file.resolve(), folder.resolve()).replace(os.sep, "/")
    except ValueError:
        # No relative path leads to another drive.
        return file.resolve().as_posix()
