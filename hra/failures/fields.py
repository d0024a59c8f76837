"""An event as named texts: a form's fields, a command's arguments, or a spreadsheet's row."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from hra.base.errors import HraError
from hra.base.names import choices, fold
from hra.base.numbers import to_number
from hra.base.typed_lists import split_pairs
from hra.base.validation import validated
from hra.failures.dependence import QUESTIONS, Dependence
from hra.failures.events import METHOD_NAMES, METHODS, FailureEvent
from hra.failures.psa_documents import BasicEvent
from hra.methods.cited import Cited
from hra.methods.spar_h.multipliers import (
    FACTORS,
    NOMINAL,
    NOMINAL_HEP,
    PARTS,
    PartName,
)
from hra.methods.spar_h.worksheet import (
    LOW_POWER,
    Chosen,
    Rated,
    choose,
)
from hra.methods.steps import Step
from hra.methods.timeline import TIMES

_GENERAL = ("description", "type", "cues", "procedures", "assumptions", "method", "error_factor")
# For each part of an event: its fields, and their names inside it.
_NESTED = {
    "value": {
        "value": "hep",
        "source": "source",
        "median_factor": "median_factor",
        "final": "final",
        "final_dependence": "held_dependence",
        "final_time": "held_time",
    },
    "network": {key: key for key in ("network", "scenario", "evidence", "node", "slice", "fails")}
    | {"fails_source": "source"},
    "timeline": {key: key for key in ("required_sigma", "available_sigma")}
    | {"time_counts": "counts", "time_reason": "reason"},
    "dependence": {"after": "after", "dependence": "stated"}
    | {key: key for key in (*QUESTIONS, "position")}
    | {"dependence_reason": "reason"},
}
GROUPS = {
    "general": (*_GENERAL, "reports", "synthetic"),
    "value": tuple(_NESTED["value"]),
    "spar_h": (
        *(
            k
            for p in PARTS
            for k in (p, *(f"{p}_{f}{r}" for f in FACTORS for r in ("", "_reason")))
        ),
        *("rule", "power", "worksheet_origin"),
    ),
    "steps": ("steps",),
    "network": tuple(_NESTED["network"]),
    "timeline": (*(time + end for time in TIMES for end in ("", "_source")), *_NESTED["timeline"]),
    "dependence": tuple(_NESTED["dependence"]),
    "import": ("psa_line", "as_imported"),
}
FIELDS = tuple(key for group in GROUPS.values() for key in group)
_TYPES = {
    "pre": "before",
    "a": "before",
    "b": "causing",
    "post": "after",
    "c": "after",
    "": "causing",
}
_WORDS = ("type", "dependence", "final_dependence", "time_counts", "power")


def _text(value: object, between: str = "; ") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):
        return "; ".join(f"{key}={_text(each, ' ')}" for key, each in value.items())
    if isinstance(value, Collection) and not isinstance(value, str):
        return between.join(map(_text, value))
    return "" if value is None else str(value)


def to_fields(event: FailureEvent) -> dict[str, str]:
    """Only those that are filled in."""
    stated = event.model_dump(exclude_defaults=True)
    fields = {key: stated.get(key) for key in GROUPS["general"]}
    for part, names in _NESTED.items():
        fields |= {key: stated.get(part, {}).get(name) for key, name in names.items()}
    for time in TIMES if event.timeline else ():
        fields[time], fields[f"{time}_source"] = vars(getattr(event.timeline, time)).values()
    if sheet := event.spar_h:
        fields |= {"rule": sheet.rule and None, "worksheet_origin": sheet.origin}
        fields["power"] = stated["spar_h"].get("power")
        for name, own in sheet.parts.items():
            fields[name] = True if own.nominal == NOMINAL_HEP[name] else own.nominal
            for factor, rated in own.factors.items():
                fields[f"{name}_{factor}"] = level_text(rated)
                fields[f"{name}_{factor}_reason"] = rated.reason
    fields |= {"psa_line": event.psa and line_text(event.psa), "as_imported": event.as_imported}
    fields["steps"] = "\n".join(map(_step_text, event.steps))
    return {key: text for key in FIELDS if (text := _text(fields.get(key)))}


def link_fields(link: Dependence) -> dict[str, str]:
    return {key: _text(getattr(link, name)) for key, name in _NESTED["dependence"].items()}


def line_text(line: BasicEvent) -> str:
    return _text(line.model_dump(exclude_defaults=True))


def as_texts(fields: Mapping[str, object]) -> dict[str, str]:
    """A level may bring its reason, as in `high: two alarms a second`."""
    texts = {key: _text(value).strip() for key, value in fields.items()}
    for key, text in list(texts.items()):
        if key not in FIELDS:
            raise HraError(f"An event has no field {key}. {choices(key, FIELDS)}")
        if f"{key}_reason" in GROUPS["spar_h"] and ":" in text:
            level, _, reason = text.partition(":")
            texts[key], texts[f"{key}_reason"] = level.strip(), reason.strip()
    return texts


def from_fields(id_: str, given: Mapping[str, str]) -> FailureEvent:
    """Where only one method is filled in, it is that of record."""
    fields = {k: text.lower() if k in _WORDS else text for k, text in given.items() if text}
    event: dict[str, Any] = {key: fields[key] for key in GROUPS["general"] if key in fields}
    for part, names in _NESTED.items():
        if own := {name: fields[key] for key, name in names.items() if key in fields}:
            event[part] = own
    if fields.keys() & GROUPS["timeline"]:
        if missing := [time for time in TIMES if time not in fields]:
            raise HraError(f"{id_}: its timeline needs {', '.join(missing)} too, in minutes.")
        event["timeline"] = event.get("timeline", {}) | {
            time: {"minutes": fields[time], "source": fields.get(f"{time}_source", "")}
            for time in TIMES
        }
    if use := event.get("network"):
        use["fails"] = split_pairs(use.get("fails", ""), "lost=0.3; kept=0.001")
        use["evidence"] = _evidence(use.get("evidence", ""))
    if line := fields.get("psa_line"):
        event["psa"] = split_pairs(line, "probability=0.01; uncertainty=B; parameter=5000")
    event["as_imported"] = split_pairs(fields.get("as_imported", ""), "action_stress=nominal")
    if said := fold(event.pop("type", "")):
        kind = re.sub("type|initiat(or|ingevent)|the", "", said)
        event["type"] = _TYPES.get(kind, kind)
    event["reports"] = [
        each.strip() for each in event.get("reports", "").split(";") if each.strip()
    ]
    event |= {"spar_h": _worksheet(id_, fields), "steps": _steps(id_, fields.get("steps", ""))}
    filled = [method for method in METHODS if event.get(method)]
    named = {fold(text): method for method in METHODS for text in (method, METHOD_NAMES[method])}
    method = named.get(fold(event.get("method", "")), event.get("method"))
    event["method"] = method or (filled[0] if len(filled) == 1 else None)
    return validated(FailureEvent, {"id": id_.strip(), **event}, id_)


def refuse_dropped(event: FailureEvent, given: Mapping[str, str]) -> None:
    """Of fields that were just typed: none may fall away for want of the part that holds it."""
    kept, parts = to_fields(event), event.spar_h.parts if event.spar_h else {}
    for key, text in given.items():
        part = key.partition("_")[0]
        if not text or key in kept or key in PARTS or text.lower() == NOMINAL:
            continue
        if part in PARTS and part not in parts:
            lacks = f"its worksheet has no {part}. Set {part} to yes"
        elif key in GROUPS["spar_h"] and not parts:
            lacks = "it has no worksheet. Fill one in"
        elif key in ("final_dependence", "final_time"):
            lacks = "its value is not final. Set final to yes"
        elif key == "as_imported":
            lacks = "hra fills that in itself. Change an imported field"
        else:
            continue
        raise HraError(f"{event.id}: {key} would not be used, as {lacks}, or leave {key} out.")


def read_dependence(fields: Mapping[str, object] | str) -> Dependence:
    """As text it is a level, or the four answers with commas between."""
    if isinstance(fields, str):
        answers = dict(zip(QUESTIONS, fields.split(","), strict=False))
        if len(answers) != fields.count(",") + 1:
            raise HraError(f"{fields} has too many answers. Give those to: {', '.join(QUESTIONS)}.")
        fields = answers if len(answers) > 1 else {"dependence": fields}
    texts, names = as_texts(fields), _NESTED["dependence"]
    own = {names[k]: t.lower() if k in _WORDS else t for k, t in texts.items() if t and k in names}
    return validated(Dependence, own)


def _evidence(text: str) -> dict[str, object]:
    """`training=poor; stress@1=0.6 0.3 0.1`."""
    evidence: dict[str, object] = {}
    for node, value in split_pairs(text, "training=poor; stress@1=0.6 0.3 0.1").items():
        numbers = value.split() if " " in value else value.split(",")
        is_likelihood = len(numbers) > 1 and None not in map(to_number, numbers)
        evidence[node] = numbers if is_likelihood else value
    return evidence


def level_text(rated: Rated) -> str:
    """As `high`, or with a file's own figures: `30% High ×2 + 70% Nominal ×1`."""
    return " + ".join(
        f"{100 * each.share:.10g}% " * (each.share != 1)
        + each.level
        + (f" ×{_text(each.multiplier)}" if each.multiplier else "")
        for each in rated.chosen
    )


def _chosen(part: PartName, factor: str, text: str) -> Chosen:
    found = re.fullmatch(
        r"(?:([\d.]+)% )?(.*?)(?: ×([\d.]+(?:e[-+]\d+)?))?", text.strip(), re.DOTALL
    )
    share, level, multiplier = found.groups() if found else (None, text, None)
    level = level if multiplier else choose(part, factor, level).level
    stated = {
        "level": level,
        "multiplier": multiplier,
        "share": (to_number(share or "100") or 0) / 100,
    }
    return validated(Chosen, stated, f"{part}_{factor}")


def _worksheet(id_: str, fields: Mapping[str, str]) -> dict[str, Any] | None:
    parts = {}
    for name in PARTS:
        factors, stated = {}, fields.get(name, "").lower()
        for factor in FACTORS if stated != "no" else ():
            text, reason = (fields.get(f"{name}_{factor}{end}", "") for end in ("", "_reason"))
            chosen = tuple(_chosen(name, factor, each) for each in (text or "nominal").split(" + "))
            if not math.isclose(sum(each.share for each in chosen), 1, abs_tol=1e-6):
                raise HraError(f"{id_}: the shares of {name}_{factor} do not come to 100%.")
            is_low = fields.get("power") == "low"
            if is_low and any(not e.multiplier and e.level != NOMINAL for e in chosen):
                raise HraError(f"{id_}: {LOW_POWER}")
            if (rated := Rated(chosen=chosen, reason=reason)) != Rated():
                factors[factor] = rated
        if stated != "no" and (stated or any(fields.get(f"{name}_{f}") for f in FACTORS)):
            nominal = NOMINAL_HEP[name] if stated in ("", "yes") else stated.replace(",", ".")
            parts[name] = {"nominal": nominal, "factors": factors}
    if fields.get("power") == "low" and "worksheet_origin" not in fields:
        raise HraError(f"{id_}: {LOW_POWER}")
    own = {"rule": "rule", "power": "power", "origin": "worksheet_origin"}
    return (
        {"parts": parts} | {k: fields[f] for k, f in own.items() if f in fields} if parts else None
    )


def _figure(cited: Cited) -> str:
    return _text(cited.hep) + (
        f" median {_text(cited.median_factor)}" if cited.median_factor else ""
    )


def _step_text(step: Step) -> str:
    recoveries = (
        f"recovery | {each.description} | {_figure(each)} | {each.source} | {each.dependence}"
        for each in step.recoveries
    )
    return "\n".join([f"{step.description} | {_figure(step)} | {step.source}", *recoveries])


def _steps(id_: str, text: str) -> list[dict[str, Any]]:
    """A line for each: `what | HEP | source`; under it `recovery | what | HEP | source | level`."""
    steps: list[dict[str, Any]] = []
    for line in filter(str.strip, text.splitlines()):
        cells = [cell.strip() for cell in re.split(r"[|\t]", line)]
        recovers = cells[0].lower() == "recovery" and bool(steps)
        if not 3 <= len(cells := cells[recovers:]) <= 3 + recovers:
            raise HraError(
                f"{id_}: {line.strip()} cannot be read. Write a step as: what | HEP | source. "
                f"Under "
                "it: recovery | what | HEP | source | dependence"
            )
        hep, _, factor = cells[1].partition("median")
        cited = {"description": cells[0], "hep": hep.strip(), "source": cells[2]}
        cited |= {"median_factor": factor.strip()} if "median" in cells[1] else {}
        if recovers:
            steps[-1]["recoveries"].append(
                cited | {"dependence": (cells[3:] or ["zero"])[0].lower()}
            )
        else:
            steps.append({**cited, "recoveries": []})
    return steps


def unsupported(event: FailureEvent) -> list[str]:
    """What lacks its reason or its source."""
    lacking = (
        [f"{part}_{factor}_reason" for part, factor in event.spar_h.unexplained()]
        if event.spar_h
        else []
    )
    lacking += ["source"] * bool(event.value and not event.value.source)
    lacking += ["fails_source"] * bool(event.network and not event.network.source)
    lacking += [
        f"{t}_source" for t in TIMES if event.timeline and not getattr(event.timeline, t).source
    ]
    lacking += ["dependence_reason"] * bool(event.dependence and event.dependence.lacks_reason)
    cited = [e for step in event.steps for e in (step, *step.recoveries)]
    return lacking + [f"the source of {each.description}" for each in cited if not each.source]
