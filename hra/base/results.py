"""The bases of results, and the collections in which a Python user gets several."""

from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from event_reports.shown import CAVEATS as CAVEATS
from event_reports.shown import Plotted as Plotted
from event_reports.shown import Shown as Shown
from event_reports.shown import caveats_of as caveats_of
from event_reports.shown import marks_of as marks_of
from hra.base.errors import HraError

# By its name, so that a result loads neither pandas nor the features above it until it is shown.
Shown.presenter = "hra.views.presenter"

_MOST_SHOWN = 6


class NoFigureError(HraError, AttributeError):
    """As an AttributeError, it lets `hasattr(result, "plot")` say whether there is a figure."""


def _no_figure(result: Shown) -> NoReturn:
    """It has no figure of its own. `frame().plot()` draws its numbers."""
    name = "collection" if isinstance(result, _Several) else type(result).__name__
    raise NoFigureError(f"This {name} has no figure. To draw its numbers, use .frame().plot().")


Shown.plot = property(_no_figure)  # type: ignore[attr-defined]


class Cautioned(Shown):
    """A public call gives it the `cautions` of the network that was asked."""

    cautions: tuple[str, ...] = ()


class _Several(Shown):
    # As the call that returned it states it.
    annotation: Any = None

    @property
    def plot(self: Any) -> Any:
        """As a result's, if its items have a figure together."""
        if import_module(self.presenter).together(self):
            return partial(Plotted.plot, self)
        items = self.values() if isinstance(self, dict) else self
        if any(isinstance(item, Plotted) for item in items):
            raise NoFigureError(
                "These results have no figure together. "
                "Call .plot() on one of them, or draw their numbers with .frame().plot()."
            )
        _no_figure(self)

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
