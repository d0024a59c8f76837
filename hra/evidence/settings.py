"""A generator's settings: what it declares, and the values that it gets."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model
from pydantic.fields import FieldInfo

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask, Parameter, Parameters, mentioned, respelled
from hra.base.public import public
from hra.evidence.fitted import Fitted
from hra.evidence.protocol import Generator, Regressor, SettingValues
from hra.evidence.registry import GENERATORS, Maker, resolved

_MOST = 1_000_000
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
Count = Annotated[int, Field(ge=1, le=_MOST)]
Seconds = Annotated[float, Field(gt=0, le=_MOST)]
ColumnName = Annotated[str, Ask(metavar="COL")]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1, description="The learning rate.")]
Choose = Annotated[
    Literal["best", "paper"],
    Field(description="The model that validates best, or the paper's whatever its figures."),
]
Bound = Annotated[
    float, Field(ge=1, le=_MOST, description="The largest likelihood ratio, while it is untrained.")
]


def _field_for(default: object) -> tuple[Any, Any]:
    """A number is held to the range that its default suggests: one below 1 makes it a share."""
    type_ = next((t for t in (bool, int, float, str) if isinstance(default, t)), Any)
    if isinstance(default, bool) or not isinstance(default, int | float) or default < 0:
        return type_, Field(default)
    if 0 < default < 1:
        return type_, Field(default, ge=0, lt=1)
    return type_, Field(default, gt=0, le=max(default, _MOST)) if default else Field(default, ge=0)


def settings_model(generator: Generator) -> type[BaseModel]:
    fields: dict[str, Any] = {name: _field_for(value) for name, value in generator.defaults.items()}
    if not fields:
        return generator.Settings
    with warnings.catch_warnings():
        # A setting may be called copy or validate, as a method of every model is.
        warnings.filterwarnings("ignore", ".* shadows an attribute")
        return create_model("Settings", __base__=generator.Settings, **fields)


def setting_parameters(maker: Maker) -> list[Parameter]:
    """Those that can be chosen, with their limits in their help, and as trained by default."""
    generator, fitted = resolved(maker)
    parameters, trained = [], fitted.settings if fitted else {}
    for name, field in settings_model(generator).model_fields.items():
        if not fitted or _stays_open(generator, name):
            parameter = Parameter.of_field(name, field)
            ask = replace(parameter.ask, help=f"{parameter.help} {_limits(field)}".strip())
            default = trained.get(name, parameter.default)
            parameters.append(replace(parameter, ask=ask, default=default))
    return parameters


def _stays_open(generator: Generator, name: str) -> bool:
    """A model reads its own inputs, and only a score can be cut anew."""
    if name == "column":
        return type(generator).windows is not Generator.windows
    return name in ("cuts", "classes") and isinstance(generator, Regressor)


def _limits(field: FieldInfo) -> str:
    limits = {key: getattr(m, key) for key in _LIMITS for m in field.metadata if hasattr(m, key)}
    words = [f"{_LIMITS[key]} {limit:g}" for key, limit in limits.items() if limit != _MOST]
    return f"{', '.join(words).capitalize()}." if words else ""


def settled(
    generator: Generator, given: Mapping[str, object], fitted: Fitted | None = None
) -> SettingValues:
    """Every setting: as given, or else as it was trained, or else its default.

    What was trained is not held to the limits again, so that a fitted generator keeps working.
    """
    model, trained = settings_model(generator), fitted.settings if fitted else {}
    given = {key.strip().replace("-", "_"): value for key, value in given.items()}
    if unknown := [name for name in (*trained, *given) if name not in model.model_fields]:
        known = listing(model.model_fields, 20) or "none"
        raise HraError(f"{generator.name} has no setting {unknown[0]}. It has: {known}.")
    parameters = Parameters(model)
    try:
        values = {p.name: _read(p, given[p.name]) for p in parameters if p.name in given}
        chosen: dict[str, Any] = parameters.call(values).model_dump(mode="json")
    except HraError as error:
        names = {name: f"The setting {name}" for name in mentioned(str(error))}
        raise HraError(respelled(str(error), names)) from None
    if not fitted:
        return chosen
    stored = {**model().model_dump(mode="json"), **trained}
    for name in given:
        if chosen[name] != stored[name] and not _stays_open(generator, name):
            raise HraError(f"The setting {name} was fixed when the generator was trained.")
    return stored | {name: chosen[name] for name in given}


def _read(parameter: Parameter, value: object) -> object:
    """A count may be written as 2e4, and yes as 1. The model refuses what does not fit."""
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if parameter.type is bool:
        return text.strip()
    is_count = parameter.type is int and not parameter.many
    return (replace(parameter, type=float) if is_count else parameter).read(text)


@public
def list_generators() -> list[dict[str, object]]:
    """A plug-in that does not load is listed with the reason.

    >>> "eda-stress" in [generator["name"] for generator in hra.list_generators()]
    True
    """
    listed: list[dict[str, object]] = []
    for name in GENERATORS.names():
        try:
            generator = GENERATORS.load(name)
            description, defaults = generator.description, settled(generator, {})
        except HraError as error:
            description, defaults = str(error), {}
        listed.append({"name": name, "description": description, "settings": defaults})
    return listed
