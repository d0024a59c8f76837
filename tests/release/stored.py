"""The files that release 0.1.0 stored, and the figures that it gave for them."""

import json
import zipfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).with_name("stored-0.1.0.zip")

with zipfile.ZipFile(ARCHIVE) as _archive:
    FIGURES = json.loads(_archive.read("figures.json"))


def unpack(name, folder):
    """The path of a fresh copy of one file, such as `faulty/zero.hra`."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        return Path(archive.extract(name, folder))


def differences(released, today, place=""):
    """Where today's plain data departs from the release's, beyond rounding."""
    if isinstance(released, dict) and isinstance(today, dict) and released.keys() == today.keys():
        parts = [(released[key], today[key], f"{place}/{key}") for key in released]
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        parts = [(old, today[index], f"{place}/{index}") for index, old in enumerate(released)]
    elif today == (pytest.approx(released, rel=1e-6) if isinstance(released, float) else released):
        return []
    else:
        return [f"{place} was {released!r}, and is {today!r}"]
    return [difference for part in parts for difference in differences(*part)]
