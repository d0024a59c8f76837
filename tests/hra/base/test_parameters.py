from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import hra
from hra.base import Ask, HraError, Parameters, respelled
from tests.tui.analyst import workbench
from tui.cli.commands import Command


class Side(Enum):
    LOW = "low"
    HIGH = "high"


class Crew(BaseModel):
    delay: float = Field(30, gt=0, title="Delay", description="In seconds.")


class Settings(BaseModel):
    nodes: Annotated[tuple[str, ...], Ask("Nodes", "Which.", argument=True)]
    points: int = Field(11, ge=2, title="Points", description="How many.")
    targets: Annotated[tuple[str, ...] | None, Ask("Targets", flag="--target -t")] = None
    columns: Annotated[tuple[int, ...], Ask("Columns", commas=True)] = (1, 2)
    grade: Literal[1, 2, "adverse"] | None = None
    side: Side = Side.LOW
    codes: bool = True
    force: bool = False
    paired: Annotated[bool | None, Ask("People", flag="--paired/--independent")] = None
    weights: dict[str, float] = {}
    file: Path | None = None
    span: Annotated[
        tuple[float, float],
        Ask("Span", typed=str, read=lambda t: t.split(":"), write=lambda v: f"{v[0]}:{v[1]}"),
    ] = (0.0, 1.0)
    crew: Crew = Crew()


CHANGED = Settings(
    nodes=("-a", "b c"),
    points=3,
    targets=("x", "-y"),
    columns=(3, 4),
    grade=2,
    side=Side.HIGH,
    codes=False,
    force=True,
    paired=False,
    weights={"a": 0.1 + 0.2, "b": 1e-30},
    file=Path("my file.csv"),
    span=(2, 3),
    crew=Crew(delay=0.5),
)
BOTH = pytest.mark.parametrize("settings", [Settings(nodes=("a",)), CHANGED])


def parsed(words):
    received = []

    def receive(settings: Settings):
        received.append(settings)

    Command("try", receive, "").build()(words, standalone_mode=False)
    return received[0]


@BOTH
def test_a_model_comes_back_from_its_command_words(settings):
    assert parsed(Parameters(Settings).words(settings)) == settings


@BOTH
def test_a_model_comes_back_from_its_texts(settings):
    parameters = Parameters(Settings)
    values = parameters.values(settings)
    texts = {parameter.name: parameter.text(values[parameter.name]) for parameter in parameters}
    assert parameters.call(parameters.read(texts)) == settings


def test_only_what_was_typed_is_set_and_defaults_are_not_written():
    assert parsed(["a", "--points", "11"]).model_fields_set == {"nodes", "points"}
    assert Parameters(Settings).words({"nodes": ["a"], "points": 11, "codes": False}) == [
        "a",
        "--no-codes",
    ]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"points": "2.5"}, "“points”: 2.5 is not a whole number"),
        ({"points": "1"}, "“points”: 1 is too small. The least is 2."),
        ({"points": " "}, "“points” is missing"),
        ({"nodes": ""}, "“nodes” is missing"),
        ({"grade": "7"}, "“grade”: 7 is not one of: 1, 2, adverse."),
        ({"weights": "a=1; a=2"}, "“weights”: a=2 cannot be read"),
        ({"delay": "0"}, "“delay”: Input should be greater than 0."),
    ],
)
def test_bad_text_is_refused_under_the_parameters_name(texts, message):
    parameters = Parameters(Settings)
    with pytest.raises(HraError) as refusal:
        parameters.call(parameters.read({"nodes": "a"} | texts))
    assert message in respelled(str(refusal.value), {name: f"“{name}”" for name in texts})


def test_a_command_spells_the_parameter_of_an_error_as_its_option():
    with pytest.raises(HraError, match=r"^--delay: Input should be greater than 0"):
        parsed(["a", "--delay", "0"])


def gather(
    name: str,
    *files: Path,
    layout: "hra.Layout | None" = None,
    unasked: "NotImported" = "kept",  # noqa: F821
    progress=None,
):
    return name, files, layout, unasked, progress


def test_a_function_gets_its_groups_built_and_keeps_what_is_not_asked():
    parameters = Parameters(gather, without=["unasked"])
    values = parameters.read({"name": "n", "files": "a; b", "missing": "-99,9", "skip_rows": ""})
    layout = hra.Layout(missing=[-99, 9])
    assert parameters.call(values, progress=1) == ("n", (Path("a"), Path("b")), layout, "kept", 1)
    bound = Parameters(partial(gather, "n", unasked="bound"))
    assert bound.call({}) == ("n", (), None, "bound", None)


def test_two_parameters_of_one_name_are_refused():
    def clash(crew: Crew, delay: int = 1): ...

    with pytest.raises(HraError, match="Two parameters are called delay"):
        Parameters(clash)


def test_two_options_of_one_spelling_are_refused():
    def clash(crew: Crew, wait: Annotated[int, Ask(flag="--delay")] = 1): ...

    with pytest.raises(HraError, match="has the option --delay twice"):
        Command("try", clash, "").build()


def test_a_nested_default_holds_for_what_is_not_typed():
    class Range(BaseModel):
        low: float = 0
        high: float = 1

    class Sweep(BaseModel):
        span: Range = Range(high=5)
        values: list[float] = []

    parameters = Parameters(Sweep)
    assert [parameter.default for parameter in parameters] == [0, 5, []]
    sweep = parameters.call(parameters.read({"low": "2", "values": "0,5; 1.5"}))
    assert sweep == Sweep(span=Range(low=2, high=5), values=[0.5, 1.5])


async def test_a_form_gives_back_the_model_that_filled_it_and_names_a_bad_field(study):
    received = []
    async with workbench(study) as analyst:
        await analyst.sees("No reports")
        tab = analyst.app.screen.query_one("#reports")
        tab.call("Try", Settings, received.append, values=CHANGED)
        await analyst.sees("Which. Several need commas or semicolons between them.")
        await analyst.press("tab", "ctrl+u", "1", "shift+tab", "enter")
        await analyst.sees("“Points”: 1 is too small")
        await analyst.press("ctrl+u", "3", "enter")
    assert received == [CHANGED]
