"""A SPAR-H worksheet as named texts and as YAML."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from hra.base.errors import HraError
from hra.base.names import choices
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.methods.factors import read_varying
from hra.methods.spar_h.multipliers import FACTORS, NOMINAL, NOMINAL_HEP, PARTS, PartName, levels
from hra.methods.spar_h.worksheet import LOW_POWER, Rated, SparHSheet
from hra.methods.spelling import EventField, Spelling, as_text, text_field

LEVEL_KEYS = {f"{part}_{factor}": (part, factor) for part in PARTS for factor in FACTORS}
_SETTINGS = {"rule": "rule", "power": "power", "worksheet_origin": "origin"}
_CHOSEN = re.compile(r"(?:([\d.]+)% )?(.*?)(?: ×([\d.]+(?:e[-+]\d+)?))?", re.DOTALL)


class WorksheetSpelling(Spelling[SparHSheet]):
    @cached_property
    def fields(self) -> dict[str, EventField]:
        asks: dict[str, Ask] = {}
        for part in PARTS:
            asks[part] = Ask(part.capitalize(), "yes, no, or its nominal HEP.")
            for factor, title in FACTORS.items():
                asks[f"{part}_{factor}"] = Ask(
                    f"{part} {title}", "Its level.", suggest=list(levels(part, factor))
                )
                asks[f"{part}_{factor}_reason"] = Ask(
                    "  why", "A level other than nominal needs its reason."
                )
        asks |= {key: Ask(key.replace("_", " ").capitalize()) for key in _SETTINGS}
        return {key: text_field(key, ask) for key, ask in asks.items()}

    def texts(self, sheet: SparHSheet) -> dict[str, str]:
        texts: dict[str, str] = {}
        for name, part in sheet.parts.items():
            texts[name] = "yes" if part.nominal == NOMINAL_HEP[name] else as_text(part.nominal)
            for factor, rated in part.factors.items():
                texts[f"{name}_{factor}"] = rated.level_text
                texts[f"{name}_{factor}_reason"] = rated.reason
        stated = self._dumped(sheet)
        texts |= {key: as_text(stated.get(name)) for key, name in _SETTINGS.items()}
        return {key: text for key, text in texts.items() if text}

    def edited(self, sheet: SparHSheet | None, texts: Mapping[str, str]) -> SparHSheet | None:
        document = self._dumped(sheet) if sheet else {"parts": {}}
        for name in PARTS:
            part = document["parts"].pop(name, None)
            if part := _edited_part(name, part, texts):
                document["parts"][name] = part
        for key, setting in _SETTINGS.items():
            if key in texts:
                document[setting] = texts[key] if setting == "origin" else texts[key].lower()
        _refuse_dropped(document["parts"], texts)
        if not document["parts"]:
            return None
        return self.validated({k: v for k, v in document.items() if v != ""}).checked()

    def document(self, sheet: SparHSheet) -> dict[str, Any]:
        document: dict[str, Any] = self._dumped(sheet)
        del document["parts"]
        for name, part in reversed(sheet.parts.items()):
            entries = {factor: _rating_entry(rated) for factor, rated in part.factors.items()}
            if part.nominal != NOMINAL_HEP[name]:
                entries = {"nominal": part.nominal} | entries
            document = {name: entries or "yes"} | document
        return document

    def from_document(self, document: Any) -> SparHSheet:
        settings, parts = _mapping(document, "spar_h", (*PARTS, *_SETTINGS.values())), {}
        for name in PARTS:
            if (entries := settings.pop(name, "no")) == "no":
                continue
            entries = _mapping(
                {} if entries in ("", "yes") else entries, name, (*FACTORS, "nominal")
            )
            nominal = entries.pop("nominal", NOMINAL_HEP[name])
            factors = {factor: _rating(entry, factor) for factor, entry in entries.items()}
            parts[name] = {"nominal": nominal, "factors": factors}
        if not parts:
            raise HraError("its SPAR-H worksheet needs a diagnosis or an action.")
        return self.validated(settings | {"parts": parts}).checked()


def _edited_part(
    name: PartName, part: dict[str, Any] | None, texts: Mapping[str, str]
) -> dict[str, Any] | None:
    """A part is there while it is stated, or one of its factors has a level."""
    factors = part.get("factors", {}) if part else {}
    for factor in FACTORS:
        key, rated = f"{name}_{factor}", factors.get(factor, {})
        if key in texts:
            rated = _levels(texts[key]) | {"reason": rated.get("reason", "")}
        if f"{key}_reason" in texts:
            rated["reason"] = texts[f"{key}_reason"]
        if texts.get(key) == "" and not rated.get("reason"):
            factors.pop(factor, None)
        elif rated:
            factors[factor] = rated
    stated = texts.get(name, as_text(part["nominal"]) if part else "").lower()
    has_level = any(texts.get(f"{name}_{factor}", part) for factor in factors)
    if stated == "no" or not (stated or has_level):
        return None
    nominal = NOMINAL_HEP[name] if stated in ("", "yes") else stated.replace(",", ".")
    return {"nominal": nominal, "factors": factors}


def _refuse_dropped(parts: Mapping[str, object], texts: Mapping[str, str]) -> None:
    for key, text in texts.items():
        part = key.partition("_")[0]
        if key in PARTS or text.lower() in ("", NOMINAL):
            continue
        if key == "power" and text.lower() == "low" and not parts:
            raise HraError(LOW_POWER)
        if part in PARTS and part not in parts:
            lacks = f"its worksheet has no {part}. Set {part} to yes"
        elif not parts:
            lacks = "it has no worksheet. Fill one in"
        else:
            continue
        raise HraError(f"{key} would not be used, as {lacks}, or leave {key} out.")


def _levels(text: str) -> dict[str, Any]:
    """The reverse of `Rated.level_text`."""
    return read_varying(text) or {"chosen": _chosen(text)}


def _chosen(text: str) -> list[dict[str, object]]:
    chosen: list[dict[str, object]] = []
    for term in (text or NOMINAL).split(" + "):
        match = _CHOSEN.fullmatch(term.strip())
        percent, level, multiplier = match.groups() if match else (None, term, None)
        share = (to_number(percent or "100") or 0) / 100
        chosen.append({"level": level, "multiplier": multiplier, "share": share})
    return chosen


def _rating_entry(rated: Rated) -> Any:
    chosen = [level.model_dump(exclude_defaults=True) for level in rated.chosen]
    entry = chosen[0] if len(chosen) == 1 else {"split": chosen}
    if rated.levels:
        entry = rated.model_dump(include={"node", "levels"})
    return entry | {"reason": rated.reason} if rated.reason else entry


def _rating(entry: object, factor: str) -> dict[str, object]:
    """A level with its reason, a `split` between several levels, or `levels` that vary."""
    if isinstance(entry, str):
        level, _, reason = map(str.strip, entry.partition(":"))
        return _levels(level) | {"reason": reason}
    if isinstance(entry, dict) and entry.keys() & {"node", "levels"}:
        return _mapping(entry, factor, ("node", "levels", "reason"))
    if isinstance(entry, dict) and "split" in entry:
        rating = _mapping(entry, factor, ("split", "reason"))
        return {"chosen": rating.pop("split"), **rating}
    rating = _mapping(entry, factor, ("level", "multiplier", "reason"))
    return {"reason": rating.pop("reason", ""), "chosen": [rating]}


def _mapping(entry: object, name: str, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise HraError(f"{name} must be a mapping, with keys such as {keys[0]}.")
    if unknown := sorted(entry.keys() - {*keys}):
        raise HraError(f"{name} has no {unknown[0]}. {choices(unknown[0], keys)}")
    return dict(entry)
