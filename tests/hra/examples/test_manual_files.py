"""Every file that the manual's commands read comes from an example."""

import re
import shlex
from fnmatch import filter as matching
from itertools import pairwise
from pathlib import Path

import hra
from hra.examples.catalogue import module_of

ROOT = Path(__file__).parents[3]
FILE = re.compile(
    r"[\w*/-][\w*/.-]*\.(hra|csv|xlsx|sav|yaml|json|xml|xdsl|txt|pdf|docx|BE[HID]|FAY|ESC)"
)


def files_read(text):
    """But for those that the page itself has written by then, or has its reader save."""
    written = set(re.findall(r"Save this as `(.+?)`", text))
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for line in block.replace("\\\n", "").splitlines():
            words = shlex.split(line, comments=True)
            if "hra" not in words:
                continue
            words = words[words.index("hra") + 1 :]
            writes = ("-o", "--table") if words[0] == "support" else ("-o",)
            for before, word in pairwise(words):
                if before in (*writes, "init") or (words[0] == "convert" and word == words[2]):
                    written.add(word)
                elif before == "demo":
                    written.add(f"{word}/demo.hra")
                elif FILE.fullmatch(word) and word not in written:
                    yield word


def test_outputs_are_told_from_inputs():
    commands = "hra a in.csv -o out.csv\nhra b out.csv --file more.xlsx  # not.csv\n"
    assert list(files_read(f"```sh\n{commands}```")) == ["in.csv", "more.xlsx"]


def test_each_file_that_a_command_reads_comes_from_an_example(tmp_path):
    given = {f"examples/{file.name}" for file in (ROOT / "examples").iterdir()}
    for example in hra.list_examples():
        (folder := tmp_path / example.name).mkdir()
        module_of(example.name, "inputs").write_inputs(folder)
        given |= {file.relative_to(folder).as_posix() for file in folder.rglob("*")}
        given.add(f"{example.name}.hra")
    lacking = {}
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        read = set(files_read(page.read_text(encoding="utf-8")))
        if names := {name for name in read if not matching(given, name)}:
            lacking[page.name] = names
    assert lacking == {}
