"""The parameters of a model or a function, as every front end needs them.

Commands import this for their help, so it loads no pydantic.
"""

import inspect
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, is_dataclass, replace
from enum import Enum
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from hra.base.errors import HraError, naming
from hra.base.numbers import number_in, whole_number_in

REQUIRED = inspect.Parameter.empty
Options = Sequence[str] | Callable[[Any], Iterable[str]]

_LISTS = (list, tuple, set, frozenset, Sequence, Iterable, Collection, Set)
_MAPPINGS = (dict, Mapping)
_SUPPLIED = ("self", "study", "progress")
_MENTION = re.compile(r"`([\w.]+)`")


@dataclass(frozen=True)
class Ask:
    """How a parameter is asked for, as in `Annotated[int, Ask("Points", "How many.")]`.

    >>> from typing import Annotated
    >>> class Parameters(hra.AnalysisParameters):
    ...     points: Annotated[int, hra.Ask("Points", "How many values.", least=2)] = 11
    """

    label: str = ""
    help: str = ""
    _: KW_ONLY
    # Its spellings, as "--output -o" or "--paired/--independent".
    flag: str = ""
    argument: bool = False
    metavar: str = ""
    # What no value means, as "the file's stem".
    empty: str = ""
    # On the command line, a list is one text with commas, and not a repeated option.
    commas: bool = False
    # What stands between the items of a list in a form.
    separator: str = ""
    # It names a file to write, or else this gives the files that it stands for.
    output: bool | Callable[[Path], list[Path]] = False
    lines: bool = False
    least: float | None = None
    most: float | None = None
    # A form's completions, or all that it allows. A function gets the study and the network.
    suggest: Options = ()
    choose: Options = ()
    # What users type, where the annotation allows more; how that is read, and written again.
    typed: Any = None
    read: Callable[[Any], Any] | None = None
    write: Callable[[Any], Any] | None = None

    def __repr__(self) -> str:
        """Short, since it shows wherever its annotation does."""
        return f"Ask({self.label!r})"

    def over(self, other: "Ask") -> "Ask":
        """What this leaves unsaid is taken from the other."""
        unsaid = vars(Ask())
        return replace(other, **{k: v for k, v in vars(self).items() if v != unsaid[k]})


# Parameters of these names need no marker.
_USUAL = {
    "author": Ask("Author", "Who acts.", empty="login name"),
    "encoding": Ask("Encoding", "Of a text file, such as cp1252.", empty="UTF-8"),
    "network": Ask("Network", "Which network, if the study has several."),
    "output": Ask("Write to", "The file to write.", flag="--output -o", output=True),
    "reason": Ask("Reason", "Why, for the audit trail.", flag="--reason"),
    "seed": Ask("Seed", "The same seed gives the same draws.", least=0),
    "sheet": Ask("Sheet", "Which sheet of a workbook, if several fit."),
}


@dataclass(frozen=True)
class Parameter:
    """`type` is that of the value, or of its items: bool, int, float, str or Path.

    `choices` maps each text that is allowed to its value. One that `is_marked` says more of itself
    than its name and type.
    """

    name: str
    ask: Ask
    is_marked: bool
    default: Any
    type: type
    choices: Mapping[str, Any]
    many: bool
    is_mapping: bool
    allows_none: bool
    group: Callable[..., Any] | None

    @classmethod
    def of(cls, name: str, annotation: Any, default: Any = REQUIRED) -> "Parameter":
        members, markers = _unwrapped(annotation)
        ask = _USUAL.get(name, Ask(name.replace("_", " ").strip().capitalize()))
        if any(getattr(marker, "title", None) for marker in markers):
            # A plug-in's field may have a usual name and mean something else.
            ask = Ask()
        for marker in markers:
            ask = _stated_by(marker).over(ask)
        allows_none = NoneType in members
        group = None if ask.typed or ask.read else _group_among(members)
        if ask.typed:
            members, _ = _unwrapped(ask.typed)
        origins = [get_origin(member) or member for member in members]
        lists = [m for m, origin in zip(members, origins, strict=True) if origin in _LISTS]
        is_mapping = any(origin in _MAPPINGS for origin in origins)
        if lists:
            members, _ = _unwrapped(next(iter(get_args(lists[0])), str))
        type_, choices = _item_type([member for member in members if member is not NoneType])
        many = bool(lists) or is_mapping
        return cls(
            name, ask, bool(markers), default, type_, choices, many, is_mapping, allows_none, group
        )

    @classmethod
    def of_field(cls, name: str, field: Any) -> "Parameter":
        """From a pydantic `FieldInfo`."""
        default = REQUIRED if field.is_required() else field.get_default(call_default_factory=True)
        return cls.of(name, Annotated[field.annotation, field], default)

    @property
    def label(self) -> str:
        return self.ask.label

    @property
    def help(self) -> str:
        return self.ask.help

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @property
    def is_output(self) -> bool:
        return self.type is Path and bool(self.ask.output)

    @property
    def flags(self) -> list[str]:
        """Its spellings on the command line. An argument has none."""
        if self.ask.argument:
            return []
        if self.ask.flag:
            return self.ask.flag.split()
        word = self.name.strip("_").replace("_", "-")
        if self.type is not bool or self.default is False:
            return [f"--{word}"]
        return [f"--no-{word}" if self.default is True else f"--{word}/--no-{word}"]

    @property
    def options(self) -> list[str]:
        """All the texts that a form allows, if they are few."""
        if self.many or not self.choices:
            return []
        return [self.unset, *self.choices] if self.allows_none else [*self.choices]

    @property
    def unset(self) -> str:
        """The choice that stands for None."""
        return self.ask.empty or "not set"

    @property
    def separator(self) -> str:
        """A comma may be a decimal mark, or part of a file's name."""
        return self.ask.separator or (";" if self.type in (Path, float) or self.is_mapping else ",")

    def read(self, text: str) -> Any:
        """The value of a form's field or a table's cell."""
        text, is_choice = text.strip(), bool(self.options or self.ask.choose)
        if self.allows_none and (not text or (is_choice and text == self.unset)):
            return None
        if not text and (self.required or not (self.many or self.type is str)):
            raise HraError(f"`{self.name}` is missing. Fill it in.")
        if self.many:
            return self.value(self.items(text.split("\n" if self.ask.lines else self.separator)))
        return self.value(self._item(text))

    def items(self, texts: Iterable[str]) -> list[Any]:
        return [self._item(text.strip()) for text in texts if text.strip()]

    def _item(self, text: str) -> Any:
        with naming(f"`{self.name}`"):
            if self.choices:
                if text not in self.choices:
                    raise HraError(f"{text} is not one of: {', '.join(self.choices)}.")
                return self.choices[text]
            if self.type not in (int, float):
                return self.type(text)
            number = whole_number_in(text) if self.type is int else number_in(text)
            if self.ask.least is not None and number < self.ask.least:
                raise HraError(f"{text} is too small. The least is {self.ask.least:,}.")
            if self.ask.most is not None and number > self.ask.most:
                raise HraError(f"{text} is too large. The most is {self.ask.most:,}.")
            return number

    def value(self, typed: Any) -> Any:
        """What the function or the model takes, from the item or the list that was typed."""
        if self.ask.read:
            return self.ask.read(typed)
        if not self.is_mapping:
            return typed
        pairs: dict[str, str] = {}
        for item in typed:
            key, equals, value = (part.strip() for part in item.partition("="))
            if not equals or key in pairs:
                raise HraError(f"`{self.name}`: {item} cannot be read. Give each NAME=VALUE once.")
            pairs[key] = value
        return pairs

    def texts(self, value: Any) -> list[str]:
        """A text for each item of the value."""
        if value is None or value is REQUIRED:
            return []
        if self.ask.write:
            value = self.ask.write(value)
        elif self.is_mapping:
            value = [f"{key}={item}" for key, item in dict(value).items()]
        items = value if self.many and not isinstance(value, str) else [value]
        names = {item: text for text, item in self.choices.items()}
        return [names.get(item, str(item)) if names else _text(item) for item in items]

    def text(self, value: Any) -> str:
        """What `read` takes."""
        if value is None and self.options:
            return self.unset
        return ("\n" if self.ask.lines else f"{self.separator} ").join(self.texts(value))

    def words(self, value: Any) -> list[str]:
        """As on the command line."""
        texts = self.texts(value)
        if self.ask.commas and texts:
            texts = [",".join(texts)]
        if not self.flags or not texts:
            return texts
        if self.type is bool:
            switches = self.flags[0].split("/")
            return [switches[0] if self.choices[texts[0]] else switches[-1]]
        return [word for text in texts for word in (self.flags[0], text)]


class Parameters:
    """Those of a pydantic model, a dataclass or a function, but for the names in `without`.

    One that is itself a model or a dataclass stands for its own parameters. What a `partial` binds
    is left out, as are `study` and `progress`, which a front end supplies.
    """

    def __init__(
        self, source: Callable[..., Any], without: Collection[str] = (), preset: object = None
    ) -> None:
        """A `preset` is an instance of the model or dataclass, and gives the defaults."""
        self._source = source
        has_preset = isinstance(source, type) and isinstance(preset, source)
        self._preset = vars(preset) if has_preset else {}
        self._members: dict[str, Parameter | Parameters] = {}
        self._optional: set[str] = set()
        for parameter in declared_parameters(source, without):
            name, default = parameter.name, self._preset.get(parameter.name, parameter.default)
            if parameter.group:
                self._members[name] = Parameters(parameter.group, without, default)
            else:
                self._members[name] = replace(parameter, default=default)
            if default is not REQUIRED:
                self._optional.add(name)
        is_writer = any(parameter.is_output for parameter in self)
        if is_writer and any(p.name == "replace" and not p.is_marked for p in self):
            # Each front end has its own way to ask before it replaces a file.
            self._members.pop("replace", None)
        names = [parameter.name for parameter in self]
        if twice := {name for name in names if names.count(name) > 1}:
            raise HraError(f"Two parameters are called {min(twice)}. The plug-in must rename one.")

    def __iter__(self) -> Iterator[Parameter]:
        for member in self._members.values():
            yield from member if isinstance(member, Parameters) else [member]

    @property
    def shared(self) -> list[str]:
        """The names of those that come with a dataclass, such as a table's layout."""
        groups = (member for member in self._members.values() if isinstance(member, Parameters))
        return [p.name for group in groups if is_dataclass(group._source) for p in group]

    def takes(self, name: str) -> bool:
        """Whether the function has a parameter of this name that is not asked for."""
        if _is_model(self._source) or name in self._members:
            return False
        return name in inspect.signature(self._source).parameters

    def read(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """The values of these texts. An empty text whose default is empty gives none."""
        values = {}
        for parameter in self:
            text = texts.get(parameter.name)
            is_blank_by_default = not (parameter.required or parameter.text(parameter.default))
            if text is not None and (text.strip() or not is_blank_by_default):
                values[parameter.name] = parameter.read(text)
        return values

    def call(self, values: Mapping[str, Any], /, **supplied: Any) -> Any:
        """The validated model, or the function's result. What has no value keeps its default."""
        arguments = self._preset | {name: supplied[name] for name in supplied if self.takes(name)}
        for name, member in self._members.items():
            if isinstance(member, Parameter):
                if name in values:
                    arguments[name] = values[name]
            elif name not in self._optional or any(p.name in values for p in member):
                arguments[name] = member.call(values)
        if _is_model(self._source):
            from hra.base.validation import validated_parameters

            return validated_parameters(self._source, arguments)  # type: ignore[arg-type]
        bound = inspect.signature(self._source).bind_partial()
        bound.arguments.update(arguments)
        bound.apply_defaults()
        return self._source(*bound.args, **bound.kwargs)

    def values(self, holder: Any) -> dict[str, Any]:
        """Those that a model, a dataclass or a mapping holds, with none nested."""
        held = holder if isinstance(holder, Mapping) else vars(holder)
        values: dict[str, Any] = {}
        for name, member in self._members.items():
            if isinstance(member, Parameters):
                values |= member.values(held.get(name) or held)
            elif name in held:
                values[name] = held[name]
        return values

    def words(self, holder: Any) -> list[str]:
        """The command's words for the values that are not the defaults."""
        values = self.values(holder)
        arguments: list[str] = []
        options: list[str] = []
        for parameter in self:
            value = values.get(parameter.name, parameter.default)
            if not parameter.flags:
                arguments += parameter.words(value)
            elif parameter.texts(value) != parameter.texts(parameter.default):
                if not parameter.texts(value):
                    raise HraError(f"A command cannot leave `{parameter.name}` empty. Use a plan.")
                options += parameter.words(value)
        if any(word.startswith("-") for word in arguments):
            return [*options, "--", *arguments]
        return [*arguments, *options]


def mentioned(message: str) -> list[str]:
    """The parameters that a message names, each in backticks."""
    return _MENTION.findall(message)


def respelled(message: str, spellings: Mapping[str, str]) -> str:
    """With each parameter that it names spelled as a front end has it."""
    return _MENTION.sub(lambda mention: spellings.get(mention[1], mention[0]), message)


def _is_model(source: object) -> bool:
    return isinstance(source, type) and hasattr(source, "model_fields")


def declared_parameters(source: Any, without: Collection[str] = ()) -> Iterator[Parameter]:
    if _is_model(source):
        for name, field in source.model_fields.items():
            if name not in without:
                yield Parameter.of_field(name, field)
        return
    function, bound = getattr(source, "func", source), getattr(source, "keywords", {})
    namespace = vars(sys.modules[function.__module__])
    for name, declared in inspect.signature(source).parameters.items():
        if name in without or name in bound or declared.kind is declared.VAR_KEYWORD:
            continue
        if name in _SUPPLIED and get_origin(declared.annotation) is not Annotated:
            continue
        # One at a time, since one that is left out may name a type that is not imported.
        holder = SimpleNamespace(__annotations__={name: declared.annotation})
        annotation = get_type_hints(holder, namespace, include_extras=True)[name]
        parameter = Parameter.of(name, annotation, _default_of(function, declared))
        if declared.kind is declared.VAR_POSITIONAL:
            parameter = replace(parameter, many=True)
        if parameter.required and not parameter.ask.flag:
            parameter = replace(parameter, ask=replace(parameter.ask, argument=True))
        yield parameter


def _default_of(function: Any, declared: inspect.Parameter) -> Any:
    field: Any = getattr(function, "__dataclass_fields__", {}).get(declared.name)
    is_made = field and callable(field.default_factory)
    return field.default_factory() if is_made else declared.default


def _group_among(members: Sequence[Any]) -> type | None:
    """The model or dataclass that an annotation names, alone or with None."""
    first, *others = (member for member in members if member is not NoneType)
    return first if not others and (_is_model(first) or is_dataclass(first)) else None


def _unwrapped(annotation: Any) -> tuple[list[Any], list[Any]]:
    """The members of a union, and the markers on them."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        members, markers = _unwrapped(arguments[0])
        for marker in arguments[1:]:
            # A pydantic field holds further markers.
            markers += [marker, *getattr(marker, "metadata", ())]
        return members, markers
    if origin in (Union, UnionType):
        parts = [_unwrapped(argument) for argument in arguments]
        return [m for members, _ in parts for m in members], [m for _, ms in parts for m in ms]
    return [annotation], []


def _stated_by(marker: Any) -> Ask:
    """What an `Ask`, a pydantic field or one of its limits says."""
    if isinstance(marker, Ask):
        return marker
    if hasattr(marker, "description"):
        return Ask(marker.title or "", marker.description or "")
    return Ask(least=getattr(marker, "ge", None), most=getattr(marker, "le", None))


def _item_type(members: Sequence[Any]) -> tuple[type, dict[str, Any]]:
    if members == [bool]:
        return bool, {"no": False, "yes": True}
    if all(get_origin(member) is Literal for member in members):
        return str, {str(value): value for member in members for value in get_args(member)}
    if len(members) == 1 and isinstance(members[0], type) and issubclass(members[0], Enum):
        return str, {str(choice.value): choice for choice in members[0]}
    if any((get_origin(member) or member) in (Path, os.PathLike) for member in members):
        return Path, {}
    if all(member in (int, float) for member in members):
        return float if float in members else int, {}
    return str, {}


def _text(item: object) -> str:
    return repr(item).removesuffix(".0") if type(item) is float else str(item)
