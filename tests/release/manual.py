"""The manual of release 0.1.0, and the examples that it shows."""

import json
import re
import shlex
import zipfile
from functools import cache
from pathlib import Path

ARCHIVE = Path(__file__).with_name("manual-0.1.0.zip")
FENCE = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


@cache
def pages():
    """The text of each page, by the stem of its file."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        names = [name for name in archive.namelist() if name.endswith(".md")]
        return {Path(name).stem: archive.read(name).decode() for name in names}


@cache
def recorded(name):
    """What the release gave: its `surface`, or its `results` in the walkthroughs."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        return json.loads(archive.read(f"{name}.json"))


def unpack_examples(folder):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith("examples/")])


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(pages()[page]) if language in languages]


def fenced_commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def spans(page):
    """All that is set as code in its sentences and tables, in order."""
    prose = FENCE.sub("", pages()[page])
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]
