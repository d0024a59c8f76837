"""A Python user is told of parameters and calls, and a command's user of options."""

import ast
import re
from pathlib import Path

import pandas as pd
import pytest

import hra
from hra.base.python_spelling import in_python
from tui.cli.main import root_command

ROOT = Path(__file__).parents[3]
TOTALS = "id,a,b,c\n" + "".join(f"r{n},{n},{n % 3},{n % 4}\n" for n in range(9)) + "Total,36,9,12\n"


def sentences():
    """The texts in the source, but for docstrings and the help of commands."""
    packages = ("hra", "networks", "elicitation", "event_reports")
    for path in (path for package in packages for path in (ROOT / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if "examples" in path.parts or path.stem == "python_spelling":
            continue
        nodes = list(ast.walk(ast.parse(source))) if re.search(r'[" ]hra [a-z]', source) else []
        passed = {
            id(inner)
            for node in nodes
            if (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
            or (isinstance(node, ast.Call) and ast.unparse(node.func) in ("Ask", "Field"))
            for inner in ast.walk(node)
        }
        texts = (
            node for node in nodes if isinstance(node, ast.Constant) and id(node) not in passed
        )
        yield from (node.value for node in texts if isinstance(node.value, str))


def test_each_command_that_a_message_names_has_its_call():
    commands = "|".join(root_command().list_commands(None))
    naming = [text for text in sentences() if re.search(rf"\bhra ({commands})\b", text)]
    assert len(naming) > 30
    left = {text for text in naming if re.search(rf"\bhra ({commands})\b", in_python(text))}
    # A report names commands to its reader, and the others are marks in files.
    left = {text for text in left if not re.match("the (output|workbook|study|file)\\b", text)}
    assert left <= {"hra run", "hra support system", "hra report"}


def test_a_refusal_proposes_keywords_in_python_and_options_to_a_command(run, write):
    table = write("scores.csv", TOTALS)
    assert "--skip-rows 11" in run("factor", table).err
    with pytest.raises(hra.HraError) as refusal:
        hra.factor_table(pd.read_csv(table))
    assert "--" not in str(refusal.value)
    keywords = re.search(r"layout=hra\.Layout\(skip_rows.*?\)", str(refusal.value))[0]
    assert hra.factor_table(table, **eval(f"dict({keywords})")).cases == 9


def test_a_taken_file_and_a_missing_study(write, tmp_path):
    with pytest.raises(hra.HraError, match=r"or give replace=True\.$"):
        hra.write_network(hra.template("spar-h"), write("mine.yaml", "my work"))
    with pytest.raises(hra.HraError, match=r"create it with: hra\.create_study\(path\)$"):
        hra.open_study(tmp_path / "none.hra")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("--skip-rows leaves nothing of a.csv.", "`skip_rows` leaves nothing of a.csv."),
        ("Give --ids loose if they are one.", "Give `ids` loose if they are one."),
        ("Give --gaps mean --singular.", "Give `gaps` mean, `singular`."),
        ("The file a--b.csv is empty.", None),
        ("Run SCRAM with --zbdd --rare-event. It is exact.", None),
    ],
)
def test_the_rest_of_a_sentence_stays(message, expected):
    assert in_python(message) == (expected or message)
