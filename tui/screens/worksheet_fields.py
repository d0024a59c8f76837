"""A form's fields for a part of an event."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from hra.methods import EventField
from tui.screens.fields import Field, Values, field_of

UNSET = "–"
_MOST_TO_TURN, _WIDEST_CHOICE = 30, 44


def form_field(key: str, declared: EventField, text: str | None) -> Field:
    parameter = declared.parameter
    # A default that is a record, as a time's from the steps, is no text to type.
    is_given = (
        not (parameter.required or hasattr(parameter.default, "model_dump")) and parameter.default
    )
    text = text or (declared.text(parameter.default) if is_given else "")
    field = replace(field_of(parameter, text), key=key, hint=parameter.help)
    if parameter.many:
        field = replace(field, kind="text", options=(), hint=declared.hint)
        # Without a reader of its own, it is typed as YAML.
        field = replace(field, separator=";" if parameter.ask.read else "")
    elif parameter.choices and (parameter.required or parameter.allows_none):
        words = ("yes", "no") if parameter.type is bool else parameter.choices
        field = replace(field, options=(UNSET, *words))
    return replace(field, kind="lines") if "\n" in text else field


def filled(values: Values) -> dict[str, str]:
    return {key: "" if text == UNSET else text for key, text in values.items()}


class OfferedFields:
    """Where a method offers a field's values, they are chosen with their meanings in view."""

    def __init__(self, declared: Mapping[str, EventField], known: Mapping[str, str]) -> None:
        self._declared, self._offers = declared, dict[str, Mapping[str, str]]()
        self.fields = [form_field(key, field, known.get(key)) for key, field in declared.items()]

    def offer(self, offers_for: Callable[[EventField], Mapping[str, str]]) -> None:
        for position, field in enumerate(self.fields):
            if not (offers := offers_for(self._declared[field.key])):
                continue
            self._offers[field.key] = offers
            if len(offers) > _MOST_TO_TURN:
                self.fields[position] = replace(field, kind="text", options=list(offers))
                continue
            options = dict.fromkeys(_option(v, offers) for v in ("", *offers, field.value))
            shown = _option(field.value, offers)
            self.fields[position] = replace(field, kind="choice", value=shown, options=[*options])

    def read(self, values: Values) -> dict[str, str]:
        texts = filled(values)
        for key, offers in self._offers.items():
            texts[key] = {_option(v, offers): v for v in offers}.get(texts[key], texts[key])
        return texts

    def meanings(self, values: Values) -> Iterator[str]:
        """Those that the field itself has no room for."""
        for key, text in self.read(values).items():
            offers = self._offers.get(key, {})
            is_hidden = len(offers) > _MOST_TO_TURN or len(values[key]) > _WIDEST_CHOICE
            if offers.get(text) and is_hidden:
                yield _option(text, offers)


def _option(value: str, offers: Mapping[str, str]) -> str:
    return f"{value}: {offers[value]}" if offers.get(value) else value or UNSET
