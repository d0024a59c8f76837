"""The same plant under other names, or with everything in another order."""

import random
import re

from hypothesis import strategies as st

from tests.properties.plants import plants

# Names that a reader or a rule might take for more than a name.
_ANYTHING = ("Total", "Minimum", "Mean", "Sum", "n", "N1", "yes", "NA", "null", "1", "007", "1E5")
_TIMES = ("time", "time_of_day", "availableTime")
_NODES = ("overtime", "stress", "sa", "slice", "count")
_BASIC_EVENTS = ("XHE", "OP-XHE-A", "OP-XHE-A-HD", "-HD", "IE-FIRE", "HEP", "RANDOM", "A.B", "A_B")
_PEOPLE = ("Average", "all", "expert", "panel", "Zoë", "A, B")
_STATES = (
    ("poor", "nominal", "good"),
    ("nominal", "high", "low"),
    ("yes", "NA", "no"),
    ("3", "2", "1"),
    ("0", "0.5", "1"),
    ("true", "null", "false"),
    ("Total", "Mean", "Minimum"),
    ("too late", "on time", "time"),
)


def _numbered(kind, count):
    return [f"{kind}{number}" for number in range(count)]


_POOLS = (
    (_numbered("node", 4), _NODES + _ANYTHING[:6]),
    (_numbered("event", 6) + _numbered("part", 3) + ["copy0"], _BASIC_EVENTS + _ANYTHING),
    (_numbered("report", 6), _ANYTHING),
    (_numbered("expert", 3), _PEOPLE + _ANYTHING),
    (_numbered("rater", 2), _PEOPLE + _ANYTHING[6:]),
    (["case0"], ("base", "as recorded", "time", *_ANYTHING)),
    (["network0"], ("default", "time", *_ANYTHING)),
)


@st.composite
def namings(draw):
    """A new name for each placeholder."""
    names = dict(zip(("bad", "fair", "fine"), draw(st.sampled_from(_STATES)), strict=True))
    for placeholders, pool in _POOLS:
        names |= zip(placeholders, draw(st.permutations(pool)), strict=False)
    # The name that has misled most often is in every network, at its top or just below.
    names[draw(st.sampled_from(["node0", "node1"]))] = draw(st.sampled_from(_TIMES))
    return names


def renamed(value, names):
    """Of a plant, or of its figures."""
    if isinstance(value, str):
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), value)
    if isinstance(value, dict):
        return {renamed(key, names): renamed(each, names) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(renamed(each, names) for each in value)
    return value


shuffles = st.integers(0, 99).map(random.Random)


def shuffled(value, shuffle):
    """Every dict and list in a new order. Tuples keep theirs."""
    if isinstance(value, dict):
        keys = shuffle.sample(list(value), len(value))
        return {key: shuffled(value[key], shuffle) for key in keys}
    if isinstance(value, list):
        return [shuffled(each, shuffle) for each in shuffle.sample(value, len(value))]
    if isinstance(value, tuple):
        return tuple(shuffled(each, shuffle) for each in value)
    return value


def disguised_plants():
    return st.builds(renamed, plants(), namings())
