"""What every result offers at a Python prompt.

It lies this low so that this package's own results have it too. The application knows how each
result is worded and drawn, and names its module for that in `Shown.presenter`.
"""

from collections.abc import Iterator, Sized
from importlib import import_module
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, cast

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_WIDEST, _WIDEST_VALUE = 110, 44
CAVEATS = ("cautions", "caveat", "problem", "problems", "gaps", "notes")
_WARNINGS = ("synthetic", "simulated", "is_simulated", "withheld")


class Shown:
    presenter: ClassVar[str] = ""
    # The attributes that its repr gives. Without any, it gives the first that fit.
    _headline: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A dataclass writes its long repr into any class that has none of its own.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def frame(self, table: str | None = None) -> "pd.DataFrame":
        """Its main table, or a further one by its name, with every number in full.

        The frame's `attrs` has the result's `notes`, and the names of its `tables`.
        """
        return cast("pd.DataFrame", import_module(self.presenter).frame(self, table))

    def _repr_html_(self) -> str:
        return str(import_module(self.presenter).html(self))

    def __repr__(self) -> str:
        facts: list[str] = []
        for fact in _facts(self, self._headline):
            if self._headline or sum(map(len, facts)) + len(fact) < _WIDEST:
                facts.append(fact)
        warnings = marks_of(self)
        if count := len(caveats_of(self)):
            warnings.append(f"{count} note(s)")
        return f"<{type(self).__name__}: {'; '.join([', '.join(facts) or 'empty', *warnings])}>"


class Plotted(Shown):
    def plot(self, ax: "Axes | None" = None, figure: int | str = 0) -> "Axes":
        """Draws into `ax`, or else into a new figure of pyplot's, and returns the axes.

        Of several figures, `figure` chooses one by its number or by a word of its title.
        """
        return cast("Axes", import_module(self.presenter).plot(self, ax, figure))


def marks_of(result: object) -> list[str]:
    holders = result, getattr(result, "event", None)
    marked = (name for name in _WARNINGS if any(getattr(h, name, False) for h in holders))
    return [name.removeprefix("is_") for name in marked]


def caveats_of(result: object) -> list[str]:
    """What it says of itself that a reader of its numbers must not miss."""
    texts: list[str] = []
    for holder in (result, getattr(result, "footing", None), getattr(result, "card", None)):
        for name in CAVEATS:
            said: Any = getattr(holder, name, None) or ()
            said = said.values() if hasattr(said, "values") else said
            texts += [said] if isinstance(said, str) else said
    return list(dict.fromkeys(texts))


def _facts(result: object, headline: tuple[str, ...]) -> Iterator[str]:
    fields = getattr(result, "__dataclass_fields__", None) or vars(result)
    for name in headline or fields:
        if name.startswith("_") or name in (*_WARNINGS, "notes"):
            continue
        value, name = attrgetter(name)(result), name.rpartition(".")[2]
        if isinstance(value, float):
            # 0.99999 must not pass for a certainty.
            yield f"{name}={value:.4g}" if not 0.9999 < value < 1 else f"{name}={value}"
        elif isinstance(value, int) or (headline and value is None):
            yield f"{name}={value}"
        elif isinstance(value, str):
            if cut := value if len(value) <= _WIDEST_VALUE else f"{value[:_WIDEST_VALUE]}…":
                yield f"{name}={cut!r}"
        elif headline and isinstance(value, dict) and _are_few_numbers(value):
            yield ", ".join(f"{key[:20]}={number:.4g}" for key, number in value.items())
        elif isinstance(value, Sized) and len(value):
            yield f"{name}[{len(value):,}]"


def _are_few_numbers(values: dict[str, Any]) -> bool:
    return 0 < len(values) <= 5 and all(isinstance(value, float) for value in values.values())
