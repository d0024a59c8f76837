import csv
import shlex

import pytest


@pytest.fixture
def sheet(tmp_path):
    def sheet(name, rows, **dialect):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / name

    return sheet


@pytest.fixture
def follow(run):
    """Runs a command, and then for each of `picks` the first printed command that has it."""

    def follow(*words, picks=(), **placeholders):
        ran = run(*words)
        for pick in picks:
            assert ran.code == 2, ran.out
            tries = [line for line in ran.err.splitlines() if line.startswith("Try: hra ")]
            line = next((line for line in tries if pick in line), None)
            assert line, ran.err
            ran = run(*(placeholders.get(word, word) for word in shlex.split(line)[2:]))
        return ran

    return follow
