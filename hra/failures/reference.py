"""The list of the fields of an event."""

from collections.abc import Iterator

from hra.blocks.document import Block, Table
from hra.failures.events import FIRST_METHODS
from hra.failures.fields import spellings
from hra.methods.registry import installed_methods
from hra.methods.spar_h.multipliers import CERTAIN, FACTORS, PARTS, level_options, levels

_SPAR_H = "diagnosis, action (yes or no), PART_FACTOR, PART_FACTOR_reason, rule, power"


def field_blocks() -> Iterator[Block]:
    rows = [(n, ", ".join(part.fields)) for n, part in spellings().items() if n != "spar_h"]
    rows.append(("spar_h", f"{_SPAR_H}, worksheet_origin"))
    yield Table("The fields of an event", ("Part", "Fields"), rows, labels=2)
    options = [(f, *(", ".join(level_options(part, f)) for part in PARTS)) for f in FACTORS]
    yield Table("SPAR-H's levels", ("Factor", *PARTS), options, labels=3)
    for name, method in installed_methods().items():
        if name not in FIRST_METHODS:
            fields = method.spelling.fields.items()
            described = [(k, field.hint, ", ".join(field.parameter.choices)) for k, field in fields]
            header = ("Field", "Meaning", "Choices")
            yield Table(f"The fields of {method.title}", header, described, labels=3)


def field_data() -> dict[str, object]:
    """A level that makes failure certain has no multiplier."""
    multipliers = {
        part: {
            factor: {n: None if m == CERTAIN else m for n, m in levels(part, factor).items()}
            for factor in FACTORS
        }
        for part in PARTS
    }
    fields = {name: list(part.fields) for name, part in spellings().items()}
    return {"fields": fields, "levels": multipliers}
