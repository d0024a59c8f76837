"""The assessments behind an export's rules, as the export carries them back into a study."""

import json
import re
from collections.abc import Iterable, Iterator

from hra.base.errors import HraError
from hra.base.records import Record
from hra.base.validation import validated
from hra.failures.dependence import Combination, Dependence, Screening
from hra.methods.spelling import Probability

# How the name of a dependent event of ours ends.
OUR_ENDING = re.compile(r"-DEP-[0-9A-F]{6}$", re.IGNORECASE)


class Carried(Record):
    """`own` has the events' own dependences, which a bare probability does not show."""

    floor: Probability
    joint_floor: Probability
    screening: Screening | None = None
    own: dict[str, Dependence] = {}
    combinations: tuple[Combination, ...] = ()

    def lines(self) -> Iterator[str]:
        """As JSON in plain ASCII, with a line for each part."""
        document = self.model_dump(mode="json", exclude_defaults=True)
        own, combinations = document.pop("own", {}), document.pop("combinations", ())
        yield json.dumps(document)
        yield from (json.dumps({"own": {id_: link}}) for id_, link in own.items())
        yield from (json.dumps({"combination": combination}) for combination in combinations)


def read_carried(lines: Iterable[str], file: str) -> Carried | None:
    document: dict[str, object] = {}
    own, combinations = dict[str, object](), []
    for line in lines:
        try:
            part = dict(json.loads(line))
            own.update(part.pop("own", {}))
        except (ValueError, TypeError, RecursionError):
            raise HraError(
                f"{file}: hra's record of the assessments is damaged. Export the file again."
            ) from None
        combinations += [part.pop("combination")] if "combination" in part else []
        document |= part
    if not (document or own or combinations):
        return None
    return validated(Carried, document | {"own": own, "combinations": combinations}, file)
