"""SLIM: a success likelihood index from weighted ratings, calibrated on tasks of known HEP."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import linear_regression
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation
from hra.methods.factors import Factor, Path
from hra.methods.protocol import Context, Lookup, Method, Scale
from hra.methods.spelling import NoItems, Unstated, as_text
from hra.model.spec import Number

Rating = Annotated[Number, Field(ge=0, le=100)]
_RATING = Ask("Rating", "On the scale of the anchors, such as 1 to 9. Higher is better.")
_JUDGMENT = Ask("Judgment", "Of the study: it gives the factors and their weights.")
_INDEX = Ask("or its index", "In place of its ratings, if only that is known.")


class Rated(Factor):
    level: Annotated[Rating | None, _RATING] = None
    reason: Annotated[str, Ask("Reason", "What shows that it is so.")] = ""

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if self.level is None and not self.levels:
            raise ValueError("give its rating, as level")
        return self


class Anchor(Record):
    """A task of known HEP, rated on the same factors."""

    name: Annotated[str, Field(min_length=1), Ask("Task", "One whose HEP is known.")]
    hep: Annotated[Number, Field(gt=0, le=1), Ask("HEP", "A mean.")]
    source: Annotated[str, Ask("Source", "Of that HEP.")] = ""
    index: Annotated[Rating | None, _INDEX] = optional()
    ratings: Annotated[dict[str, Rating], Unstated, _RATING] = optional({})

    @model_validator(mode="after")
    def _is_rated(self) -> Self:
        if (self.index is None) != bool(self.ratings):
            raise ValueError(f"give {self.name} either its ratings or its index")
        return self


class SlimSheet(Record):
    judgment: Annotated[str, Field(min_length=1), _JUDGMENT]
    ratings: Annotated[dict[str, Rated], Unstated, Ask("Factor", "The event's ratings.")] = {}
    anchors: Annotated[tuple[Anchor, ...], NoItems, Ask("Anchor", "Two tasks or more.")] = ()


class Slim(Method[SlimSheet]):
    """SLIM's index is the mean of the ratings, weighted by a judgment. The logarithm of the HEP is
    linear in it, through two tasks of known HEP, or by least squares through more."""

    name = "slim"
    title = "SLIM"
    reference = "Embrey, D. E. and others (1984). SLIM-MAUD. NUREG/CR-3518. Used at second hand."
    Worksheet = SlimSheet

    def quantify(self, sheet: SlimSheet, context: Context) -> Derivation:
        judgment = context.study.judgment(sheet.judgment)
        weights = judgment.usable_weights(judgment.items)
        _require_all("the event", sheet.ratings, weights)
        indexes = [_index_of(anchor, weights) for anchor in sheet.anchors]
        if len(indexes) < 2 or math.isclose(min(indexes), max(indexes)):
            raise HraError("SLIM needs two anchors or more, with different indexes. Add one.")
        slope, intercept = linear_regression(indexes, [math.log10(a.hep) for a in sheet.anchors])
        if slope > -1e-12:
            raise HraError(
                "Its anchors do not have a lower HEP at a higher index. "
                "Rate so that higher is better."
            )
        terms = []
        for name, rated in sheet.ratings.items():
            weight = Derivation("Weight", weights[name], basis=Basis(judgment=sheet.judgment))
            rating = Derivation("Rating", rated.level, shown=f"{rated.level:g}")
            basis = Basis(rated.reason, field=f"the reason for SLIM's {name}", rated=(name,))
            terms.append(Derivation(name, None, "product", basis, [weight, rating]))
            context.scales[self.factor_key((name,))] = _scale(name, rating.figure, sheet, indexes)
        index = Derivation("Success likelihood index", rule="sum", parts=terms)
        if not min(indexes) - 1e-9 <= index.figure <= max(indexes) + 1e-9:
            context.departures.append(
                f"Its SLIM index lies outside those of its anchors, {min(indexes):.4g} to "
                f"{max(indexes):.4g}. Add an anchor beyond it."
            )
        anchors = [
            Derivation(
                f"Anchor {anchor.name}",
                basis=Basis(source=anchor.source, field=f"the source of the anchor {anchor.name}"),
                shown=f"index {own:.4g}, HEP {anchor.hep:g}",
            )
            for anchor, own in zip(sheet.anchors, indexes, strict=True)
        ]
        rise = Derivation(
            "Slope × index", rule="product", parts=[Derivation("Slope", slope), index]
        )
        line = [Derivation("Intercept", intercept), rise, *anchors]
        logarithm = Derivation("log₁₀ HEP", rule="sum", parts=line)
        if logarithm.figure > 300:
            raise HraError("Its index lies too far below those of its anchors. Check the scale.")
        return Derivation("By SLIM", rule="power", parts=[Derivation("Base", 10), logarithm])

    def blocks(self, id_: str, sheet: SlimSheet, derivation: Derivation) -> Iterator[Block]:
        intercept, rise, *anchors = derivation.parts[1].parts
        slope, index = rise.parts
        rows = [
            (t.label, t.basis.reason or "", f"{t.parts[0].figure:.4f}", t.parts[1].shown)
            for t in index.parts
        ]
        rows.append(
            ("Index", f"Weights from the judgment {sheet.judgment}", "", f"{index.figure:.4g}")
        )
        yield Table(f"{id_}: SLIM", ("Factor", "Reason", "Weight", "Rating"), rows, labels=2)
        known = [
            (anchor.name, anchor.source, as_text(anchor.ratings), node.shown)
            for anchor, node in zip(sheet.anchors, anchors, strict=True)
        ]
        yield Table(f"{id_}: SLIM's anchors", ("Task", "Source", "Ratings", "Gives"), known, 4)
        yield Paragraph(
            f"log₁₀ HEP = {intercept.figure:.4g} − {-slope.figure:.4g} × {index.figure:.4g}, "
            f"so SLIM gives {scientific(derivation.value)}."
        )

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        if path == ("judgment",):
            return {name: listing(study.judgment(name).items, 4) for name in study.judgments()}
        if path[-1:] == ("ratings",):
            with suppress(HraError):
                return dict.fromkeys(study.judgment(document.get("judgment", "")).items, "")
        return {}


def _require_all(whose: str, ratings: Mapping[str, object], weights: Mapping[str, float]) -> None:
    if ratings.keys() != weights.keys():
        raise HraError(f"For SLIM, rate {whose} on exactly these factors: {listing(weights, 60)}.")


def _index_of(anchor: Anchor, weights: Mapping[str, float]) -> float:
    if anchor.index is not None:
        return anchor.index
    _require_all(f"the anchor {anchor.name}", anchor.ratings, weights)
    return math.fsum(weights[name] * rating for name, rating in anchor.ratings.items())


def _scale(name: str, present: float, sheet: SlimSheet, indexes: list[float]) -> Scale:
    """Between the anchors' ratings, where the middle of their indexes is neither good nor bad."""
    middle, span = (min(indexes) + max(indexes)) / 2, max(indexes) - min(indexes)
    known = [a.ratings.get(name, index) for a, index in zip(sheet.anchors, indexes, strict=True)]
    ratings = {*known, present, *range(math.ceil(min(known)), int(max(known)), math.ceil(span / 9))}

    def severity(rating: float) -> float:
        return 1 + math.atan((middle - rating) / span) / 2

    return Scale({as_text(float(r)): severity(r) for r in sorted(ratings)}, severity(present))
