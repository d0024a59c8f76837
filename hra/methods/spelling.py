"""A part of an event as named texts, and as nested YAML.

The texts are a form's fields, a command's `field=value` and a spreadsheet's columns. They are read
here, at the edge, and an edit changes only the values that it names.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import isclass
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from hra.base.errors import HraError
from hra.base.names import choices
from hra.base.parameters import Ask, Parameter
from hra.base.validation import problem_in
from hra.model.spec import Number

Sheet = TypeVar("Sheet")
Probability = Annotated[Number, Field(ge=0, le=1)]
ErrorFactor = Annotated[Number, Field(ge=1, le=1e6)]
# YAML gives an empty text for a key with nothing under it.
Unstated = BeforeValidator(lambda stated: {} if stated == "" else stated)
NoItems = BeforeValidator(lambda stated: () if stated == "" else stated)


def as_text(value: object, between: str = "; ") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):
        return "; ".join(f"{key}={as_text(entry, ' ')}" for key, entry in value.items())
    if isinstance(value, Collection) and not isinstance(value, str):
        return between.join(map(as_text, value))
    return "" if value is None else str(value)


@dataclass(frozen=True)
class EventField:
    """`path` leads to its value inside the part. A list or a mapping is typed as YAML, unless the
    parameter has a reader of its own."""

    parameter: Parameter
    path: tuple[str, ...] = ()
    item_keys: tuple[str, ...] = ()

    @property
    def hint(self) -> str:
        """For a list or a mapping that is typed as YAML, it shows the shape."""
        parameter = self.parameter
        if parameter.ask.read or not parameter.many:
            return parameter.help
        value = f"{{{': …, '.join(self.item_keys)}: …}}" if self.item_keys else "value"
        shape = f"{{name: {value}, …}}" if parameter.is_mapping else f"[{value}, …]"
        return f"{parameter.help} As YAML: {shape}".strip()

    def read(self, text: str) -> object:
        """The model checks what this gives, and turns a text into a number."""
        from hra.base.yaml_text import load_yaml

        parameter = self.parameter
        if parameter.ask.read:
            return parameter.ask.read(text)
        if parameter.many:
            return load_yaml(text, parameter.name, null_is_empty=True)
        alike = [word for word in parameter.choices if word.casefold() == text.casefold()]
        return parameter.choices.get(alike[0] if len(alike) == 1 else text, text)

    def text(self, value: object) -> str:
        if value and self.parameter.ask.write:
            return str(self.parameter.ask.write(value))
        is_records = isinstance(value, list | tuple) and any(isinstance(v, Mapping) for v in value)
        if value and (self.parameter.many or is_records):
            return json.dumps(value, ensure_ascii=False)
        return as_text(value)


def text_field(key: str, ask: Ask) -> EventField:
    """For a spelling that reads and writes its texts itself."""
    return EventField(Parameter.of(key, Annotated[str, ask], ""))


class Spelling(Generic[Sheet]):
    """A field's key is its path, as `heart_task`, unless its `Ask` has a flag. The first field of
    an inner model takes that model's key, as `window` does beside `window_source`.

    With a `prefix`, even defaults are written out, since a plug-in may change them.
    The fields are listed as the model has them, but for those that come `first`.
    """

    def __init__(
        self, model: type[Sheet], title: str, prefix: str = "", first: Sequence[str] = ()
    ) -> None:
        self.model, self.title, self._prefix, self._first = model, title, prefix, first
        self._adapter = TypeAdapter(model)

    @cached_property
    def fields(self) -> dict[str, EventField]:
        if not (model := model_in(self.model)):
            raise HraError(f"The {self.title} must be a pydantic model.")
        fields = {field.parameter.name: field for field in _fields(model, self._prefix, ())}
        return {key: fields[key] for key in (*self._first, *fields)}

    def reason_of(self, key: str) -> str | None:
        """The field that gives its reason. A worksheet's own `reason` is for its first field."""
        stems = (key, self._prefix) if key == next(iter(self.fields)) else (key,)
        return next((f"{stem}_reason" for stem in stems if f"{stem}_reason" in self.fields), None)

    def is_level(self, key: str) -> bool:
        """Whether it holds no colon, so that its reason may follow one: `high: two alarms`."""
        parameter = self.fields[key].parameter
        is_free_text = parameter.type is str and not (parameter.choices or parameter.ask.suggest)
        return not (is_free_text or parameter.many or any(":" in c for c in parameter.choices))

    def _dumped(self, sheet: Sheet) -> Any:
        dump = self._adapter.dump_python
        return dump(sheet, mode="json", exclude_none=True, exclude_defaults=not self._prefix)

    def texts(self, sheet: Sheet) -> dict[str, str]:
        """Of the fields that are filled in."""
        document, texts = self._dumped(sheet), {}
        for key, field in self.fields.items():
            value = document
            for step in field.path:
                value = value.get(step) if isinstance(value, dict) else None
            texts[key] = field.text(value)
        return {key: text for key, text in texts.items() if text}

    def edited(self, sheet: Sheet | None, texts: Mapping[str, str]) -> Sheet | None:
        """An empty text clears its field. With nothing but defaults left, the part is gone."""
        document = self.patched(self._dumped(sheet) if sheet else {}, texts)
        sheet = self.validated(document) if document else None
        return sheet if sheet and self._dumped(sheet) else None

    def patched(self, document: dict[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
        for key, text in texts.items():
            field = self.fields[key]
            document = _with(document, field.path, field.read(text) if text else None)
        return document

    def document(self, sheet: Sheet) -> Any:
        """As it is written in YAML."""
        return self._dumped(sheet)

    def from_document(self, document: Any) -> Sheet:
        """The keys of its named texts may stand among the nested ones."""
        if not isinstance(document, dict):
            return self.validated(document)
        keys = {field.path[0]: key for key, field in reversed(self.fields.items()) if field.path}
        texts, nested = {}, {}
        for name, value in dict[str, Any](document).items():
            if isinstance(value, str) and (name in keys or name in self.fields):
                if (key := keys.get(name, name)) in texts:
                    raise HraError(f"its {self.title} gives {key} twice. Keep one.")
                texts[key] = value
            elif name in keys:
                nested[name] = value
            else:
                raise HraError(f"its {self.title} has no {name}. {choices(name, keys)}")
        return self.validated(self.patched(nested, texts))

    def from_stored(self, document: Any) -> Sheet:
        """The reverse of `document`."""
        return self.validated(document)

    def validated(self, document: object) -> Sheet:
        try:
            return self._adapter.validate_python(document, extra="forbid")
        except ValidationError as error:
            raise HraError(self._problem(error)) from None

    def _problem(self, error: ValidationError) -> str:
        """It names the field as it is typed."""
        keys = {field.path: key for key, field in reversed(self.fields.items())}
        keys |= {path[:-1]: key for path, key in keys.items() if path[:-1] not in keys}
        faults = error.errors()
        if all(fault["type"] == "missing" and fault["loc"] in keys for fault in faults):
            missing = ", ".join(keys[fault["loc"]] for fault in faults)  # type: ignore[index]
            return f"its {self.title} needs {missing} too."
        return f"in its {self.title}, {problem_in(error)}."


class ListSpelling(Spelling[Sheet]):
    """A part that is a list. It is one field, which is typed as YAML."""

    def __init__(self, model: Any, title: str, key: str, help_: str) -> None:
        super().__init__(model, title)
        self._key, self._ask = key, Ask(title.capitalize(), f"{help_} As a list in YAML.")

    @cached_property
    def fields(self) -> dict[str, EventField]:
        return {self._key: text_field(self._key, self._ask)}

    def texts(self, sheet: Sheet) -> dict[str, str]:
        return {self._key: json.dumps(self._dumped(sheet), ensure_ascii=False)}

    def edited(self, sheet: Sheet | None, texts: Mapping[str, str]) -> Sheet | None:
        from hra.base.yaml_text import load_yaml

        text = texts[self._key]
        return self.from_document(load_yaml(text, self._key, null_is_empty=True)) if text else None

    def from_document(self, document: Any) -> Sheet:
        return self.validated(_without_empty(document))


def _without_empty(entry: Any) -> Any:
    if isinstance(entry, dict):
        return {key: _without_empty(value) for key, value in entry.items() if value != ""}
    return list(map(_without_empty, entry)) if isinstance(entry, list) else entry


def model_in(annotation: Any) -> type[BaseModel] | None:
    """Also of `Model | None`."""
    options = (annotation, *get_args(annotation))
    classes = (option for option in options if isclass(option) and not get_origin(option))
    return next((option for option in classes if issubclass(option, BaseModel)), None)


def model_of_items(annotation: Any) -> type[BaseModel] | None:
    """Of a list or a mapping of records."""
    while get_origin(annotation) is Annotated:
        annotation = get_args(annotation)[0]
    if get_origin(annotation) in (Union, UnionType):
        return next(filter(None, map(model_of_items, get_args(annotation))), None)
    return next(filter(None, map(model_in, get_args(annotation))), None)


def _fields(model: type[BaseModel], prefix: str, path: tuple[str, ...]) -> Iterator[EventField]:
    for position, (name, info) in enumerate(model.model_fields.items()):
        # Capitalised, `reason` does not take the flag and the help of the commands' own.
        parameter = Parameter.of_field(name.capitalize(), info)
        key = prefix if path and not position else f"{prefix}_{name}".removeprefix("_")
        key = parameter.ask.flag or key
        inner = model_in(info.annotation)
        if inner and not (parameter.many or parameter.ask.read):
            for index, field in enumerate(_fields(inner, key, (*path, name))):
                label = f"  {field.parameter.label.lower()}" if index else parameter.label
                ask = replace(field.parameter.ask, label=label)
                yield replace(field, parameter=replace(field.parameter, ask=ask))
        else:
            item_keys = tuple(inner.model_fields) if inner else ()
            yield EventField(replace(parameter, name=key), (*path, name), item_keys)


def _with(document: dict[str, Any], path: tuple[str, ...], value: object) -> dict[str, Any]:
    """None takes the value away, and with it what is then empty."""
    step, *rest = path
    if rest:
        value = _with(document.get(step) or {}, tuple(rest), value) or None
    if value is None:
        return {key: entry for key, entry in document.items() if key != step}
    return document | {step: value}
