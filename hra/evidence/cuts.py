"""Classes from cut-points on a score."""

import re
from itertools import pairwise

from hra.base.errors import HraError
from hra.base.numbers import to_number

_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


def read_cuts(text: str, names: str) -> tuple[list[float], tuple[str, ...]]:
    """A value at a cut-point belongs to the class above it."""
    parts = re.split(r";\s*|,?\s+" if re.search(r"[;\s]", text.strip()) else ",", text.strip())
    cuts = [number for part in parts if (number := to_number(part)) is not None]
    if re.search(r",\s", text) and any("," in part for part in parts):
        raise HraError(f"The commas in {text} are unclear. Write cuts=5,10,15 or cuts=2.5,7.5.")
    if len(cuts) != len(parts) or any(a >= b for a, b in pairwise(cuts)):
        instead = f", not {text}" if text else ""
        raise HraError(f"Give the cut-points in rising order, as in --set cuts=5,10{instead}.")
    count = len(cuts) + 1
    classes = tuple(name.strip() for name in names.split(",") if name.strip())
    classes = classes or _NAMES.get(count) or tuple(f"level {n + 1}" for n in range(count))
    if len(classes) != count or len(set(classes)) != count:
        raise HraError(
            f"{len(cuts)} cut-point(s) make {count} classes. Name each once, from the lowest up."
        )
    return cuts, classes
