"""The assessments behind an export's rules, as the export carries them back into a study."""

import json
import re
from collections.abc import Iterable, Iterator

from hra.base.errors import HraError
from hra.base.records import Record
from hra.base.validation import validated
from hra.failures.dependence import Combination, Dependence, Screening
from hra.failures.events import EventType
from hra.failures.psa_lines import Substitution
from hra.methods.spelling import Probability
from hra.methods.timeline import Timeline

# How the name of a dependent event of ours ends.
OUR_ENDING = re.compile(r"-DEP-[0-9A-F]{6}$", re.IGNORECASE)


class Placing(Record):
    """What places an event among the others, beside the `hep` that it was exported with."""

    hep: Probability
    type: EventType | None = None
    timeline: Timeline | None = None
    dependence: Dependence | None = None


class Carried(Record):
    """`rules` are the PSA's own, for a format that has no other place for them."""

    floor: Probability
    joint_floor: Probability
    screening: Screening | None = None
    events: dict[str, Placing] = {}
    combinations: tuple[Combination, ...] = ()
    rules: tuple[Substitution, ...] = ()

    def lines(self) -> Iterator[str]:
        """As JSON in plain ASCII, with a line for each part."""
        document = self.model_dump(mode="json", exclude_defaults=True)
        events, combinations = document.pop("events", {}), document.pop("combinations", ())
        yield json.dumps(document)
        yield from (json.dumps({"events": {id_: placing}}) for id_, placing in events.items())
        yield from (json.dumps({"combination": combination}) for combination in combinations)


def read_carried(lines: Iterable[str], file: str) -> Carried | None:
    document: dict[str, object] = {}
    events, combinations = dict[str, object](), []
    for line in lines:
        try:
            part = dict(json.loads(line))
            events.update(part.pop("events", {}))
        except (ValueError, TypeError, RecursionError):
            raise HraError(
                f"{file}: hra's record of the assessments is damaged. Export the file again."
            ) from None
        combinations += [part.pop("combination")] if "combination" in part else []
        document |= part
    if not (document or events or combinations):
        return None
    return validated(Carried, document | {"events": events, "combinations": combinations}, file)
