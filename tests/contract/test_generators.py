"""Every registered generator's settings come back as they went in. Nothing is trained."""

import json

import pytest

import hra
from hra.evidence.blocks import card_blocks
from hra.evidence.fitted import Fitted
from hra.evidence.registry import GENERATORS
from hra.evidence.settings import setting_parameters, settings_model, settled
from tui.screens.fields import field_of

every_generator = pytest.mark.parametrize("name", GENERATORS.names())
PLUG_IN = """
import pydantic
import hra

class Mine(hra.Generator):
    name, description = "mine", "Mine"
    {settings}
"""


def limits_of(name):
    """By pydantic's own account."""
    return settings_model(GENERATORS.load(name)).model_json_schema()["properties"]


def other_values(name):
    """For each setting, an allowed value that is not its default."""
    values = {}
    for setting, schema in limits_of(name).items():
        default = schema["default"]
        if "enum" in schema:
            values[setting] = next(choice for choice in schema["enum"] if choice != default)
        elif schema["type"] == "string":
            values[setting] = "a=1, b; c"
        else:
            values[setting] = default + 1 if schema["type"] == "integer" else default * 0.7
    return values


def as_if_trained(name, settings):
    borrowed = hra.read_support().monitor
    return Fitted(**vars(borrowed) | {"generator": name, "settings": settings})


@every_generator
def test_values_pass_through_python_the_option_and_the_form(name):
    generator, values = GENERATORS.load(name), other_values(name)
    parameters = setting_parameters(name)
    typed = {key.replace("_", "-"): str(value) for key, value in values.items()}
    filled = {p.name: field_of(p, p.text(values[p.name])).value for p in parameters}
    for given in (values, typed, filled):
        # As JSON, 3 is not 3.0.
        assert json.dumps(settled(generator, given)) == json.dumps(values)
    untouched = {p.name: field_of(p).value for p in parameters}
    assert json.dumps(settled(generator, untouched)) == json.dumps(settled(generator, {}))


@every_generator
def test_values_pass_through_the_fitted_file_to_the_card(name, tmp_path):
    values = other_values(name)
    fitted = hra.read_fitted(as_if_trained(name, values).write(tmp_path / "fitted.json"))
    assert json.dumps(settled(GENERATORS.load(name), {}, fitted)) == json.dumps(values)
    *_, closing = card_blocks(fitted)
    for setting, value in values.items():
        shown = value if isinstance(value, str) else f"{value:.15g}"
        assert f"{setting.replace('_', ' ')} {shown}" in closing.text


@every_generator
def test_only_the_settings_that_the_form_offers_can_change_after_training(name):
    generator = GENERATORS.load(name)
    fitted = as_if_trained(name, settled(generator, {}))
    offered = {parameter.name for parameter in setting_parameters(fitted)}
    assert offered <= {"column", "cuts", "classes"}
    for setting, value in other_values(name).items():
        if setting in offered:
            assert settled(generator, {setting: value}, fitted)[setting] == value
        else:
            with pytest.raises(hra.HraError, match=f"{setting} was fixed"):
                settled(generator, {setting: value}, fitted)


@every_generator
def test_every_number_has_a_limit_that_holds(name):
    generator = GENERATORS.load(name)
    steps = {"minimum": -1, "exclusiveMinimum": 0, "maximum": 1, "exclusiveMaximum": 0}
    for setting, schema in limits_of(name).items():
        if schema["type"] == "string":
            continue
        assert schema.keys() & {"minimum", "exclusiveMinimum"}, setting
        beyond = [schema[limit] + step for limit, step in steps.items() if limit in schema]
        for wrong in (*beyond, "nan", "inf", "many", ""):
            with pytest.raises(hra.HraError, match=f"^The setting {setting}"):
                settled(generator, {setting: wrong})
        for edge in (schema[limit] for limit in ("minimum", "maximum") if limit in schema):
            assert settled(generator, {setting: edge})[setting] == edge


def test_the_list_gives_every_setting_with_its_default_and_its_help(run):
    listed = {entry["name"]: entry["settings"] for entry in run("evidence", "list", "--json").json}
    words = " ".join(run("evidence", "list").out.split())
    for name in GENERATORS.names():
        schemas = limits_of(name)
        assert listed[name] == {setting: schema["default"] for setting, schema in schemas.items()}
        assert all(schema["description"] in words for schema in schemas.values())


@pytest.mark.parametrize(
    ("name", "setting", "allowed", "refused"),
    [
        ("pupil-attention", "blink_margin", 1.5, -0.1),
        ("behaviour-risk", "memory_rate", 1, 1.1),
        ("sart", "rate", 1, 0),
        ("sart", "iterations", 2e4, 2.5),
        ("operator-failure", "states", 2, 1),
        ("logged-value", "statistic", "max", "median"),
    ],
)
def test_a_limit_follows_from_what_the_setting_means(name, setting, allowed, refused):
    assert settled(GENERATORS.load(name), {setting: allowed})[setting] == allowed
    with pytest.raises(hra.HraError, match=f"setting {setting}"):
        settled(GENERATORS.load(name), {setting: refused})


def test_what_was_trained_is_not_held_to_later_limits():
    fitted = as_if_trained("sart", {"rate": 0.0})
    assert settled(GENERATORS.load("sart"), {"cuts": "15"}, fitted)["rate"] == 0


def test_a_plug_ins_defaults_are_settings_of_their_types(install):
    stated = 'defaults = {"gain": 1.5, "seed": 0, "copy": False, "column": ""}'
    install("hra.generators", "mine", "mine:Mine", PLUG_IN.format(settings=stated))
    given = {"gain": "2", "seed": "7", "copy": True, "column": ["a", "b"]}
    values = settled(GENERATORS.load("mine"), given)
    assert json.dumps(values) == '{"gain": 2.0, "seed": 7, "copy": true, "column": "a, b"}'
    with pytest.raises(hra.HraError, match=r"no setting gian\. It has: gain, seed, copy, column"):
        settled(GENERATORS.load("mine"), {"gian": 2})


def test_a_plug_ins_numbers_have_the_limits_of_the_first_release(install):
    stated = 'defaults = {"sharpness": 1.0, "share": 0.5, "on": False, "prior": None, "net": [4]}'
    install("hra.generators", "mine", "mine:Mine", PLUG_IN.format(settings=stated))
    mine = GENERATORS.load("mine")
    given = {"sharpness": 0.1, "share": 0, "on": 1}
    assert settled(mine, given) == given | {"prior": None, "net": [4]}
    for name, wrong in {"sharpness": (0, -1, 2e6, "inf"), "share": (-0.1, 1)}.items():
        for value in wrong:
            with pytest.raises(hra.HraError, match=f"^The setting {name}"):
                settled(mine, {name: value})


def test_a_plug_ins_model_is_listed_stored_and_missed(install, run, write):
    stated = """class Settings(pydantic.BaseModel):
        layers: tuple[int, ...] = pydantic.Field((4, 2), description="The units of each.")"""
    remove = install("hra.generators", "mine", "mine:Mine", PLUG_IN.format(settings=stated))
    assert "layers 4, 2 The units of each." in " ".join(run("evidence", "list").out.split())
    fitted = as_if_trained("mine", settled(GENERATORS.load("mine"), {"layers": "8,3"}))
    assert settled(GENERATORS.load("mine"), {}, fitted) == {"layers": [8, 3]}
    remove()
    assert "layers [8, 3]" in list(card_blocks(fitted))[-1].text
    with pytest.raises(hra.HraError, match="needs the plug-in mine"):
        hra.generate(fitted, write("a.csv", "x\n1\n"))
