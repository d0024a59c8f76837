"""The walkthroughs miss no command, option or Python call that the released manual shows."""

import ast
import re
import shlex
from fnmatch import fnmatchcase
from itertools import product

import pytest

from tests.release import manual, walkthrough

SURFACE = manual.recorded("surface")
PLACEHOLDER = re.compile(
    r"(?<![\w-])(MODEL|STUDY|NODE|NAME|TABLE|COL|COMMAND|LOG|EXPORT|FITTED|FILE|CLASS|STATE|VALUE"
    r"|HEADING|TEXT|LOW|HIGH|[ABFNST])(?![\w-])(\.\.\.)?|\.\.\."
)
# These say what all commands share, so their options may be run on any page.
REFERENCES = ("commands", "files", "workbench")
NOT_RUN = {
    "hra --install-completion": "It edits the user's shell set-up. The surface has the option.",
    '--editable ".[dev]"': "An option of pip.",
    "do(good)": "A value in YAML.",
    "time (ms)": "A column's heading.",
    "ID (2)": "A report's id.",
    "ann (COPY)": "A rater's name.",
    "help(hra.NAME)": "Python's own; the walkthrough renders the same text without a pager.",
}
# Lines that install or benchmark the project use no command of hra.
INSTALLING = ("make", "python", "source")


def commands_on(*pages):
    steps = [step for page in pages for step in walkthrough.steps(page)]
    return [step for step in steps if isinstance(step, walkthrough.Command)]


def python_on(*pages):
    steps = [step for page in pages for step in walkthrough.steps(page)]
    return [step for step in steps if isinstance(step, str)]


COMMANDS = commands_on(*walkthrough.PAGES)
PYTHON = "\n".join(python_on(*walkthrough.PAGES))


def has_words(command, shown):
    """Whether it has the words in their order, with any value for a placeholder."""
    words = iter(command.words)
    patterns = [PLACEHOLDER.sub("*", word) for word in shown]
    return all(any(fnmatchcase(word, pattern) for word in words) for pattern in patterns)


def is_run(shown, commands):
    """What stands in square brackets must be run too, though not all at once."""
    optional = re.findall(r"\[(.*?)\]", shown)
    required = shlex.split(re.sub(r"\[.*?\]", "", shown))
    parts = [words for part in optional for words in product(*(w.split("|") for w in part.split()))]
    return all(
        any(has_words(command, required) and has_words(command, part) for command in commands)
        for part in [(), *parts]
    )


def is_called(shown):
    pattern = re.escape(shown.replace('"', "'"))
    pattern = re.sub(r"(\\\.){3}|…", ".*", pattern)
    return bool(re.search(pattern + (r"\b" if shown[-1].isalnum() else ""), PYTHON))


def inline_examples(page):
    """Each as (kind, text). A call such as `.get(id)` belongs to the object named before it."""
    owner = None
    for span in manual.spans(page):
        if re.match(r"hra( |$)", span):
            yield "command", span
        elif re.match(r"([a-z]+ )?--?[a-z]", span) and not span.startswith(INSTALLING):
            yield "option", span
        elif owner is not None and re.match(r"\.[a-z]", span):
            yield "call", owner + span
            continue
        elif re.match(r"(hra|study|network)\.(?!xml)\w", span) or re.search(r"\w ?\(", span):
            yield "call", span
            part = re.match(r"study(\.\w+(?=\.))?", span)
            owner = part[0] if part else ""
            continue
        owner = None


@pytest.mark.parametrize("page", manual.pages())
def test_every_example_of_a_page_is_in_a_walkthrough(page):
    own = [page] if page in walkthrough.PAGES else []
    commands = COMMANDS if page in REFERENCES else commands_on(*own)
    statements = python_on(*own)
    missed = []
    for words in manual.fenced_commands(page):
        is_literal = not any(word.startswith("[") for word in words)
        if is_literal and words[0] not in INSTALLING:
            missed += [] if tuple(words) in [c.words for c in COMMANDS] else [words]
        elif not is_literal and not is_run(" ".join(words), commands):
            missed.append(words)
    for language in ("csv", "yaml", "toml", "python"):
        for number, text in enumerate(manual.blocks(page, language)):
            is_saved = any(f"block('{language}', {number})" in line for line in statements)
            shown = map(ast.unparse, ast.parse(text).body) if language == "python" else [text]
            missed += [part for part in shown if not is_saved and part not in statements]
    for kind, span in inline_examples(page):
        if kind == "call":
            is_covered = is_called(span)
        else:
            is_covered = is_run(span, COMMANDS if kind == "command" else commands)
        if not is_covered and span not in NOT_RUN:
            missed.append(span)
    assert missed == []


def test_every_released_command_is_run():
    groups = {name.rpartition(" ")[0] for name in SURFACE["commands"]}
    run = {command.name for command in COMMANDS if command.how != "parsed"}
    assert set(SURFACE["commands"]) - groups - run == {"support train"}


def test_every_function_and_method_of_the_python_reference_is_called():
    missed = []
    for line in manual.pages()["python"].splitlines():
        names = re.findall(r"`([\w.]+)`", line)
        parts = [name for name in names if name.startswith("study")]
        for name in names:
            if parts and name.islower() and name not in parts:
                calls = [f"{part}.{name}(" for part in parts]
            elif name.islower() and name in SURFACE["names"]:
                calls = [f"hra.{name}("]
            elif f"Network.{name}" in SURFACE["signatures"]:
                calls = [f".{name}("]
            else:
                continue
            if not any(call in PYTHON for call in calls):
                missed += calls
    # Even a token training takes a third of the time of all these tests. Its signature is held.
    assert missed == ["hra.train_support("]


def test_what_is_not_run_is_in_the_manual():
    assert set(NOT_RUN) <= {span for page in manual.pages() for span in manual.spans(page)}
