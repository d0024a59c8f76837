"""Every command line and call that the release accepted is still accepted."""

import inspect

import pytest

import hra
from tests.release import manual, surface

RELEASED = manual.recorded("surface")
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def narrowed(released, today):
    """Whether an argument or an option refuses something that it took."""
    return (
        today is None
        or today["flag"] != released["flag"]
        or (today["required"] and not released["required"])
        or (released["many"] and not today["many"])
        or bool(today["choices"] and set(released["choices"]) - set(today["choices"]))
    )


def test_every_command_takes_its_released_arguments_and_options():
    commands, broken = surface.commands(), []
    for name, released in RELEASED["commands"].items():
        today = commands.get(name)
        if today is None:
            broken.append(name)
            continue
        was, now = (dict(enumerate(c["arguments"])) | c["options"] for c in (released, today))
        broken += [f"{name} {key}" for key in was if narrowed(was[key], now.get(key))]
        broken += [f"{name} needs {key}" for key in now if key not in was and now[key]["required"]]
    assert broken == []


def test_every_public_name_is_still_there():
    assert set(RELEASED["names"]) <= set(hra.__all__)
    assert [name for name in RELEASED["names"] if not hasattr(hra, name)] == []


def refusal(function, released):
    """Why a released call would fail or change its meaning: the shortest, or either longest."""
    signature = inspect.signature(function)
    named = [(name, kind, needed) for name, kind, needed in released if not kind.startswith("VAR")]
    positional = [name for name, kind, _ in named if kind in BY_POSITION]
    only = [name for name, kind, _ in named if kind == "POSITIONAL_ONLY" or name == "self"]
    keywords = {name: name for name, _, _ in named if name not in only}
    rest = {name: name for name in keywords if name not in positional}
    kinds = [kind for _, kind, _ in released]
    more = ["one", "two"] if "VAR_POSITIONAL" in kinds else []
    try:
        signature.bind(
            *only, **{name: name for name, _, needed in named if needed and name in keywords}
        )
        signature.bind(*only, **keywords)
        bound = signature.bind(*positional, *more, **rest).arguments
    except TypeError as error:
        return str(error)
    moved = [name for name in positional if name not in only and bound.get(name) != name]
    return f"{moved} changed place" if moved else None


@pytest.fixture
def callables(study):
    holders = surface.holders(study)
    found = {}
    for name in RELEASED["signatures"]:
        holder, _, member = name.rpartition(".")
        found[name] = getattr(holders.get(holder) if holder else hra, member, None)
    return found


def test_every_documented_function_takes_its_released_calls(callables):
    refusals = {
        name: refusal(function, RELEASED["signatures"][name]) if function else "it is gone"
        for name, function in callables.items()
    }
    assert {name: why for name, why in refusals.items() if why} == {}


@pytest.mark.parametrize(
    ("today", "is_refused"),
    [
        (lambda path, seed=1, added=None, *, sheet=None: None, False),
        (lambda table, seed=1, *, sheet=None: None, True),
        (lambda path, added=None, seed=1, *, sheet=None: None, True),
        (lambda path, seed=1, *, sheet=None, added: None, True),
        (lambda path, *, seed=1, sheet=None: None, True),
        (lambda path, seed=1: None, True),
    ],
)
def test_a_changed_signature_is_noticed(today, is_refused):
    released = surface.parameters(lambda path, seed=1, *, sheet=None: None)
    assert bool(refusal(today, released)) == is_refused
