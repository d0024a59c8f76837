"""Which of two classes is the bad one."""

import re

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.evidence.protocol import Training

_GOOD = r"rested|rest|resting|fresh|alert|awake|ok|good|success\w*|pass(ed)?|safe|recover(ed|y)"
_ILL = r"fail\w*|fatigue\w*|tired|stress\w*|drowsy|bad|poor|lost|errors?"
_WELL = re.compile(rf"{_GOOD}|normal|nominal|(no[nt]?|un)({_ILL})|({_ILL})(free|less)")
_BAD = re.compile(rf"{_ILL}|(no[nt]?|un)({_GOOD}|normal)")
# These take their sense from the column's heading.
_LESS, _MORE = re.compile(r"0+|false|no|none|low"), re.compile(r"10*|true|yes|high")
_ASKS_IF_WELL = re.compile(rf"\b({_GOOD}|alertness|safety|performance|awareness|correct)\b")


def is_named_adverse(name: str) -> bool:
    return bool(_BAD.fullmatch(fold(name)))


def adverse_class(training: Training, setting: str, generator: str) -> int | None:
    """Of two: the one that the setting states, or else the one that its name gives away."""
    classes, stated = training.classes, training.settings[setting]
    if len(classes) != 2:
        raise HraError(f"{generator} tells two classes apart, and here are {listing(classes)}.")
    if stated:
        names = [name.casefold() for name in classes]
        if stated.casefold() not in names:
            raise HraError(f"There is no class {stated}. There are {listing(classes)}.")
        return names.index(stated.casefold())
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", training.target).casefold()
    # Under "success", 1 may be the good class, and under "success or failure" either.
    plain = not _ASKS_IF_WELL.search(heading)
    well, bad = (
        [bool(telling.fullmatch(n) or (plain and bare.fullmatch(n))) for n in map(fold, classes)]
        for telling, bare in ((_WELL, _LESS), (_BAD, _MORE))
    )
    if all(to_number(name) is not None for name in classes) and not any(well):
        return None
    return well.index(False) if sum(well) == 1 else bad.index(True) if sum(bad) == 1 else None
