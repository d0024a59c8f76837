"""The bases of results, and the collections in which a Python user gets several."""

from typing import Any

from event_reports.shown import Plotted as Plotted
from event_reports.shown import Shown as Shown
from event_reports.shown import caveats_of as caveats_of
from event_reports.shown import marks_of as marks_of

# By its name, so that a result loads neither pandas nor the features above it until it is shown.
Shown.presenter = "hra.views.presenter"

_MOST_SHOWN = 6


class Cautioned(Shown):
    """A public call gives it the `cautions` of the network that was asked."""

    cautions: tuple[str, ...] = ()


class _Several(Shown):
    # As the call that returned it states it.
    annotation: Any = None

    def __repr__(self: Any) -> str:
        is_keyed = isinstance(self, dict)
        items = [*self.items()] if is_keyed else self
        texts = [f"{i[0]!r}: {i[1]!r}" if is_keyed else repr(i) for i in items[:_MOST_SHOWN]]
        if len(self) > _MOST_SHOWN:
            texts.append(f"… and {len(self) - _MOST_SHOWN:,} more")
        return ("{%s}" if is_keyed else "[%s]") % ",\n ".join(texts)


class ResultList(_Several, list[Any]):
    """A list whose frame has the rows of all its items."""


class ResultTuple(_Several, tuple[Any, ...]):
    """A tuple whose frame has the rows of all its items."""


class ResultDict(_Several, dict[Any, Any]):
    """A dict whose frame has the rows of all its values, each with its key."""


SEVERAL: dict[type, type] = {list: ResultList, tuple: ResultTuple, dict: ResultDict}
