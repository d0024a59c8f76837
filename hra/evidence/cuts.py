"""Classes from cut-points on a score, and which class is the bad one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from event_reports.grid import fold, listing
from event_reports.numbers import to_number
from hra.errors import HraError

_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}
_WELL = re.compile(
    r"0+|false|no.*|un(fatigued|tired)|rest.*|fresh|alert|ok|good|low|success.*|pass.*|safe"
)
_BAD = re.compile(r"10*|true|yes|fail.*|fatigue.*|tired|bad|poor|high|lost|error")


def read_cuts(text: str, names: str) -> tuple[list[float], tuple[str, ...]]:
    """A value at a cut-point belongs to the class above it."""
    parts = re.split(r";\s*|,?\s+" if re.search(r"[;\s]", text.strip()) else ",", text.strip())
    cuts = [number for part in parts if (number := to_number(part)) is not None]
    if len(cuts) != len(parts) or any(a >= b for a, b in pairwise(cuts)):
        raise HraError(
            f"Give the cut-points in rising order, as in --set "
            f"cuts=5,10{f', not {text}' * bool(text)}."
        )
    count = len(cuts) + 1
    classes = tuple(name.strip() for name in names.split(",") if name.strip())
    classes = classes or _NAMES.get(count) or tuple(f"level {n + 1}" for n in range(count))
    if len(classes) != count or len(set(classes)) != count:
        raise HraError(
            f"{len(cuts)} cut-point(s) make {count} classes. Name each once, from the lowest up."
        )
    return cuts, classes


def adverse_class(classes: Sequence[str], stated: str, generator: str) -> int | None:
    """Of two: the one that is stated, or else the one that its name gives away."""
    if len(classes) != 2:
        raise HraError(f"{generator} tells two classes apart, and here are {listing(classes)}.")
    if stated:
        if not (
            found := [i for i, name in enumerate(classes) if name.casefold() == stated.casefold()]
        ):
            raise HraError(f"There is no class {stated}. There are {listing(classes)}.")
        return found[0]
    well, bad = ([bool(kind.fullmatch(fold(name))) for name in classes] for kind in (_WELL, _BAD))
    if all(to_number(name) is not None for name in classes) and not any(well):
        return None
    return well.index(False) if sum(well) == 1 else bad.index(True) if sum(bad) == 1 else None
