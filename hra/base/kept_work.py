"""What all results that are kept between commands share: their place, and when they lapse."""

import hashlib
import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from hra.base.own_files import state_folder

SWITCH = "HRA_CACHE"
_PACKAGES = ("hra", "networks", "elicitation", "event_reports")


def kept_folder(name: str) -> Path | None:
    """None, if nothing is to be read or kept."""
    return None if os.environ.get(SWITCH) == "off" else state_folder() / "cache" / name


@cache
def program_fingerprint() -> str:
    """It changes with any edit of the source, and with the libraries that do the arithmetic."""
    digest = hashlib.sha256(f"{sys.version} {version('numpy')} {version('scipy')}".encode())
    for package in _PACKAGES:
        for file in sorted(map(str, (Path(__file__).parents[2] / package).rglob("*.py"))):
            digest.update(Path(file).read_bytes())
    return digest.hexdigest()


def make_room(folder: Path, most_files: int, most_bytes: int) -> None:
    """Only its owner can read the folder. The files that were used longest ago go first."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = sorted(((f.stat(), f) for f in folder.iterdir()), key=lambda f: -f[0].st_mtime)
    total = 0
    for count, (status, file) in enumerate(files):
        total += status.st_size
        if count >= most_files or total > most_bytes:
            file.unlink()
