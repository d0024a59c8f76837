"""Classes from cut-points on a score, and which class is the bad one."""

import re
from itertools import pairwise

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.evidence.protocol import Training

_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}
_GOOD = r"rested|rest|resting|fresh|alert|awake|ok|good|success\w*|pass(ed)?|safe|recover(ed|y)"
_ILL = r"fail\w*|fatigue\w*|tired|stress\w*|drowsy|bad|poor|lost|errors?"
_WELL = re.compile(rf"{_GOOD}|normal|nominal|(no[nt]?|un)({_ILL})|({_ILL})(free|less)")
_BAD = re.compile(rf"{_ILL}|(no[nt]?|un)({_GOOD}|normal)")
# These take their sense from the column's heading.
_LESS, _MORE = re.compile(r"0+|false|no|none|low"), re.compile(r"10*|true|yes|high")
_ASKS_IF_WELL = re.compile(rf"\b({_GOOD}|alertness|safety|performance|awareness|correct)\b")


def read_cuts(text: str, names: str) -> tuple[list[float], tuple[str, ...]]:
    """A value at a cut-point belongs to the class above it."""
    parts = re.split(r";\s*|,?\s+" if re.search(r"[;\s]", text.strip()) else ",", text.strip())
    cuts = [number for part in parts if (number := to_number(part)) is not None]
    if re.search(r",\s", text) and any("," in part for part in parts):
        raise HraError(f"The commas in {text} are unclear. Write cuts=5,10,15 or cuts=2.5,7.5.")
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


def is_named_adverse(name: str) -> bool:
    return bool(_BAD.fullmatch(fold(name)))


def adverse_class(training: Training, setting: str, generator: str) -> int | None:
    """Of two: the one that the setting states, or else the one that its name gives away."""
    classes, stated = training.classes, training.settings[setting]
    if len(classes) != 2:
        raise HraError(f"{generator} tells two classes apart, and here are {listing(classes)}.")
    if stated:
        if not (
            found := [i for i, name in enumerate(classes) if name.casefold() == stated.casefold()]
        ):
            raise HraError(f"There is no class {stated}. There are {listing(classes)}.")
        return found[0]
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", training.target).casefold()
    # Under "success", 1 may be the good class, and under "success or failure" either.
    plain = not _ASKS_IF_WELL.search(heading)
    well, bad = (
        [bool(own.fullmatch(n) or (plain and bare.fullmatch(n))) for n in map(fold, classes)]
        for own, bare in ((_WELL, _LESS), (_BAD, _MORE))
    )
    if all(to_number(name) is not None for name in classes) and not any(well):
        return None
    return well.index(False) if sum(well) == 1 else bad.index(True) if sum(bad) == 1 else None
