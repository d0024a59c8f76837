"""The document that states a network. It is the YAML form, and what a study stores."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, InstanceOf, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from elicitation.panels import Aggregate
from elicitation.recipes import Form, Function
from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.records import Record, optional
from hra.model.reported import Reported, Unlearnt
from networks.model import (
    MAX_SLICES,
    MAX_TABLE_ENTRIES,
    NodeKind,
    TableName,
    Timing,
    too_wide,
    with_axes,
)

PREVIOUS = "@-1"
# The source of a table that comes from a simulator. No HEP may rest on one.
SIMULATED = "simulated runs"
ANCHORS = ("best", "nominal", "worst")
# Stands in a draft for a number that is not known.
UNKNOWN = "?"
SEE_OPEN = "Answer the open questions: hra elicit open, or e on the Model tab."
# How many cases an elicited row counts for, beside data.
USUAL_SAMPLE_SIZE = 10.0


def _number(value: object) -> object:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"\s*[+-]?[1-9]\d{0,2},\d{3}\s*", value):
        raise ValueError(f"{value} may hold a thousands separator. Write it without a comma")
    value = re.sub(r"%\s*$", "/100", value)
    parts = [to_number(part.strip()) for part in value.split("/")]
    numbers = [part for part in parts if part is not None]
    if len(numbers) != len(parts) or len(numbers) > 2 or 0 in numbers[1:]:
        raise ValueError(f"{value or 'an empty value'} is not a number. Write it as 0.25 or 1/4")
    return numbers[0] / math.prod(numbers[1:])


def _rows(value: Any) -> Any:
    """A node without parents has one row, which needs no brackets of its own."""
    value = value.tolist() if hasattr(value, "tolist") else value
    flat = isinstance(value, list | tuple) and not any(isinstance(v, list | tuple) for v in value)
    return [value] if flat else value


Number = Annotated[float, BeforeValidator(_number)]
Rows = Annotated[tuple[tuple[Number, ...], ...], BeforeValidator(_rows)]
# A state, or a likelihood for each state.
Value = Annotated[str | tuple[Number, ...], Field(union_mode="left_to_right")]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: value or ())]


class PanelExpert(Record):
    """Each comparison is two items, and how many times the first matters more."""

    weight: Annotated[Number, Field(gt=0)] = 1.0
    comparisons: tuple[tuple[str, str, Annotated[Number, Field(gt=0)]], ...]


class StatedPanel(Record):
    """The answers of a judgment, outside its study."""

    experts: Annotated[tuple[PanelExpert, ...], Field(min_length=1)]
    groups: dict[str, Names] = {}
    aggregate: Aggregate = "judgments"

    @property
    def items(self) -> set[str]:
        """Those that it names, but for its groups."""
        compared = {item for e in self.experts for a, b, _ in e.comparisons for item in (a, b)}
        return compared.union(*self.groups.values()) - self.groups.keys()

    def renamed(self, names: Mapping[str, str]) -> Self:
        def name(item: str) -> str:
            return names.get(item, item)

        experts = tuple(
            PanelExpert(
                weight=expert.weight,
                comparisons=tuple((name(a), name(b), v) for a, b, v in expert.comparisons),
            )
            for expert in self.experts
        )
        groups = {group: tuple(map(name, members)) for group, members in self.groups.items()}
        return self.model_copy(update={"experts": experts, "groups": groups})


class Weighted(Record):
    """Weights are typed in, or come from the named judgment of a study.

    Typed ones can vary as the answers of a `panel` do.
    """

    weights: dict[str, Annotated[Number, Field(ge=0)]] = {}
    judgment: str | None = None
    reverse: Names = ()
    panel: StatedPanel | None = optional()

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.weights or self.panel) and self.judgment:
            raise ValueError("give weights or a judgment, not both")
        return self

    @property
    def open_numbers(self) -> list[str]:
        """Those that it cannot do without, and that are stated as null: still to be asked."""
        return [key for key in ("r", "best", "worst") if getattr(self, key, 0) is None]

    @property
    def numbers(self) -> dict[str, float]:
        """Its R, variance or anchors."""
        stated = {key: getattr(self, key, None) for key in ("r", "variance", *ANCHORS)}
        return {key: value for key, value in stated.items() if value is not None}


class RIndex(Weighted):
    r: Annotated[Number, Field(ge=0)] | None
    form: Form = "relative"


class Anchored(Weighted):
    """`enough` maps a parent to a state of it that makes failure certain."""

    best: Number | None
    worst: Number | None
    nominal: Number | None = None
    enough: dict[str, str] = {}


class Ranked(Weighted):
    variance: Annotated[Number, Field(gt=0)]
    function: Function = "mean"


class WeightedSum(Weighted):
    """For each parent, a row for each of its states: the node's probabilities when the other
    parents are in the states that go with it."""

    compatible: dict[str, Rows]


class NoisyOr(Record):
    """The probability that each cause alone brings about the node's first state.

    A bare number is that of the parent's first state.
    """

    causes: dict[str, Number | dict[str, Number]]
    leak: Number = 0


class Persistent(Record):
    """How long a state lasts before it is drawn afresh. None is still to be asked."""

    minutes: Annotated[Number, Field(gt=0)] | None


class Marginal(Record):
    """The probabilities that some states must have with no findings, at a dynamic node's `slice`.

    Without any it is still to be asked.
    """

    shares: dict[str, Number] = {}
    slice: Annotated[int, Field(ge=0, lt=MAX_SLICES)] = 0
    source: Annotated[str, StringConstraints(strip_whitespace=True)] = ""

    def __str__(self) -> str:
        shares = ", ".join(f"P({state}) = {share:g}" for state, share in self.shares.items())
        return shares + (f" at slice {self.slice}" if self.slice else "")


class Override(Record):
    """Stands for every row in which the parents have these states."""

    given: dict[str, str] = {}
    row: tuple[Number, ...]
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Counts(Record):
    """Cases from one source, a row for each combination of the parents. They are `expected` where
    EM has shared out cases with missing values."""

    source: str
    sha256: str = ""
    rows: Rows
    expected: bool = False
    # A hash of the file's folder, which tells two files of one name apart.
    folder: str = optional("")
    # The options that the file was read with.
    layout: str = optional("")


class Learned(Record):
    """The recipe's table is the prior, and each of its rows is worth `sample_size` cases."""

    sample_size: Annotated[Number, Field(ge=0)]
    counts: tuple[Counts, ...]


class FromReports(Record):
    """The factors' tables are learnt from the reports that `rater` has tagged with `failure`, which
    is `target` in the network. `factors` has each rated node's factor, and `held` nodes are left
    out. A row of a recipe is worth `sample_size` cases."""

    rater: str
    target: str
    failure: str | None = None
    factors: dict[str, str]
    held: Names = ()
    sample_size: Annotated[Number, Field(gt=0)]


class Draft(Record):
    """What is known of a recipe that waits to be made: the stated rows that a change of structure
    left, as text, or the parents that the data show to act in reverse."""

    method: str = ""
    rows: tuple[str, ...] = ()
    reverse: Names = ()


class NoisyMax(Record):
    """For each parent, a row for each of its states: the node's states if that cause acted alone.

    The node's last state means absent. `leak` stands for all other causes.
    """

    links: dict[str, Rows]
    leak: tuple[Number, ...] | None = None


class Spread(Record):
    """How uncertain one input is, in exactly one way.

    On a typed table, an error factor or a range can name the `state` whose probability it is for.
    """

    error_factor: Annotated[Number, Field(gt=1, le=1e6)] | None = None
    range: tuple[Number, Number] | None = None
    sample_size: Annotated[Number, Field(ge=0.1, le=1e12)] | None = None
    experts: bool = False
    fixed: bool = False
    state: str = optional("")

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        words, *named = re.split(r"\s+on\s+", value.strip(), maxsplit=1)
        text, state = words.lower().replace("_", " "), "".join(named)
        if text in ("experts", "fixed"):
            return {text: True, "state": state}
        if match := re.fullmatch(r"(error factor|sample size)\s*(\S+)", text):
            return {match[1].replace(" ", "_"): match[2], "state": state}
        if match := re.fullmatch(r"(?:range\s+)?(\S+)\s+to\s+(\S+)", text):
            return {"range": match.groups(), "state": state}
        raise ValueError(
            f"write {value} as: error factor 3, error factor 3 on STATE, sample size 20, 1 to 4, "
            "experts or fixed"
        )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        ways = (self.error_factor, self.range, self.sample_size, self.experts, self.fixed)
        if sum(map(bool, ways)) != 1:
            raise ValueError("give one of error_factor, range, sample_size, experts and fixed")
        if self.state and not (self.error_factor or self.range):
            raise ValueError("only an error factor or a range is on a state. Leave the state out")
        if self.range and not 0 <= self.range[0] < self.range[1]:
            raise ValueError("give a range from low to high, and not below 0")
        return self

    @property
    def kind(self) -> str:
        return next(key for key, value in vars(self).items() if value)

    def __str__(self) -> str:
        value = getattr(self, self.kind)
        numbers = () if value is True else value if self.range else (value,)
        words = [self.kind.replace("_", " "), " to ".join(f"{n:.12g}" for n in numbers)]
        if self.state:
            words += ["on", self.state]
        return " ".join(words).strip()


def ranged_state(prior: Sequence[float], ends: tuple[float, float]) -> int | None:
    """The state that a range on a prior is for, where it names none. None if that is not plain.

    It is the only state that lies inside the range, or else the first if none of them is rarer.
    """
    inside = [i for i, value in enumerate(prior) if ends[0] < value < ends[1]]
    if len(inside) == 1:
        return inside[0]
    candidates = inside or range(len(prior))
    return 0 if min(candidates, key=prior.__getitem__) == 0 else None


class _Alternatives(Record):
    """A field for each type of recipe, of which one at most is set."""

    table: Rows | None = None
    r_index: RIndex | None = None
    anchored: Anchored | None = None
    ranked: Ranked | None = None
    weighted_sum: WeightedSum | None = None
    noisy_or: NoisyOr | None = None
    noisy_max: NoisyMax | None = None
    persistent: Persistent | None = optional()
    deterministic: tuple[str, ...] | None = None
    policy: tuple[str, ...] | None = None
    utilities: Rows | None = None
    weights: dict[str, Number] | None = None


RECIPE_KEYS = tuple(_Alternatives.model_fields)


class Recipe(_Alternatives):
    """How one table is made. `illustrative` marks numbers that are nobody's estimate."""

    source: str = ""
    illustrative: bool = False
    uncertainty: dict[str, Spread] = {}
    learned: Learned | None = None
    overrides: tuple[Override, ...] = ()
    draft: Draft | None = None
    marginal: Marginal | None = optional()
    # A study derives it whenever the network is read, and it is never written.
    reported: SkipJsonSchema[InstanceOf[Reported] | InstanceOf[Unlearnt] | None] = Field(
        default=None, exclude=True, repr=False
    )

    @model_validator(mode="after")
    def _one_recipe(self) -> Self:
        if len(given := [key for key in RECIPE_KEYS if getattr(self, key) is not None]) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}, and check the indentation")
        return self

    @property
    def weighted(self) -> Weighted | None:
        return self.r_index or self.anchored or self.ranked or self.weighted_sum

    @property
    def judgment(self) -> str | None:
        """The name of the one that gives its weights."""
        return self.weighted.judgment if self.weighted else None

    @property
    def is_simulated(self) -> bool:
        counts = self.learned.counts if self.learned else ()
        sources = (self.source, *(part.source for part in counts))
        return self.source == SIMULATED or any(f"({SIMULATED})" in source for source in sources)

    @property
    def learnt(self) -> Reported | None:
        """What the event reports make of its table."""
        return self.reported if isinstance(self.reported, Reported) else None

    @property
    def is_illustrative(self) -> bool:
        """An illustration stays one until the reports leave nothing of the table to it."""
        return self.illustrative and not (self.learnt and not self.learnt.elicited)

    @property
    def is_amended(self) -> bool:
        """Whether data, overrides or a marginal stand between the recipe and its table."""
        return bool(self.learned or self.overrides or self.marginal or self.reported)

    @property
    def method(self) -> str:
        """The key of the recipe that is set, if any."""
        for key in RECIPE_KEYS:
            if getattr(self, key) is not None:
                return key
        return ""

    @property
    def intended(self) -> str:
        """Its method, or that of its draft."""
        return self.method or (self.draft.method if self.draft else "")

    @property
    def spreads_allowed(self) -> dict[str, tuple[str, ...]]:
        """Each input of the recipe that can be uncertain, and the ways to say how much."""
        if self.table is not None:
            ranged = ("range",) if len(self.table) == 1 else ()
            return {"table": ("sample_size", "error_factor", *ranged)}
        if self.weighted is None:
            return {}
        judged = ("experts", "fixed") if self.weighted.judgment or self.weighted.panel else ()
        allowed = {"weights": (*judged, "error_factor", "sample_size")}
        anchor, other = ("error_factor", "range", "sample_size"), ("range", "error_factor")
        return allowed | {key: anchor if key in ANCHORS else other for key in self.weighted.numbers}

    def with_spreads(self, spreads: dict[str, Spread]) -> Self:
        """With those of the spreads that fit it."""
        allowed = self.spreads_allowed
        fitting = {key: s for key, s in spreads.items() if s.kind in allowed.get(key, ())}
        return self.model_copy(update={"uncertainty": fitting})

    def with_weighted(self, **changes: object) -> Self:
        weighted = self.weighted
        if weighted is None:
            return self
        if changes.get("judgment"):
            changes["panel"] = None
        changed = self.model_copy(update={self.method: weighted.model_copy(update=changes)})
        return changed.with_spreads(self.uncertainty)


class Transition(Recipe):
    previous: Names = ()

    @model_validator(mode="after")
    def _no_marginal(self) -> Self:
        if self.marginal:
            raise ValueError("a marginal is the node's. State it there, with its slice")
        return self


class NodeSpec(Recipe):
    """`position` is the node's centre, with y downward. `group` is its path of submodels."""

    kind: NodeKind = "chance"
    states: Names = ()
    label: str = ""
    parents: Names = ()
    dynamic: bool = False
    terminal: bool = False
    transition: Transition | None = None
    comment: str = ""
    position: tuple[Number, Number] | None = None
    size: tuple[Number, Number] | None = None
    group: Names = ()

    @model_validator(mode="after")
    def _one_timing(self) -> Self:
        if self.dynamic and self.terminal:
            raise ValueError("a node is dynamic or terminal, not both")
        if self.transition and not self.dynamic:
            raise ValueError("only a dynamic node has a transition. Add dynamic: true")
        return self

    @property
    def is_simulated(self) -> bool:
        return super().is_simulated or f"({SIMULATED})" in self.comment

    @property
    def timing(self) -> Timing:
        return "dynamic" if self.dynamic else "terminal" if self.terminal else "static"

    @property
    def previous(self) -> tuple[str, ...]:
        return self.transition.previous if self.transition else ()


class TableSpec(NamedTuple):
    """One table of a node. `given` maps its parents' names, such as stress@-1, to their states.

    A transition has its node's `first` table, and the length of a slice.
    """

    node: str
    which: TableName
    recipe: Recipe
    given: dict[str, tuple[str, ...]]
    states: tuple[str, ...]
    kind: NodeKind
    first: "TableSpec | None" = None
    slice_minutes: float | None = None

    @property
    def marginal(self) -> Marginal | None:
        """Its node's."""
        return (self.first or self).recipe.marginal

    @property
    def name(self) -> str:
        return table_name(self.node, self.which)

    @property
    def is_transition(self) -> bool:
        return self.which == "transition"

    @property
    def sizes(self) -> list[int]:
        """How many states each parent has."""
        return [len(states) for states in self.given.values()]

    @property
    def entries(self) -> int:
        return math.prod(self.sizes) * max(len(self.states), 1)

    def require_within_limit(self) -> None:
        """Before anything is done for each of its rows."""
        if self.entries > MAX_TABLE_ENTRIES:
            raise HraError(too_wide(self.name, len(self.given)))

    @property
    def shape(self) -> tuple[int, ...]:
        self.require_within_limit()
        return (*self.sizes, len(self.states))

    @property
    def when(self) -> str:
        """The end of a caption."""
        return ", from slice 1 on" if self.is_transition else ""

    def combinations(self) -> Iterator[tuple[str, ...]]:
        """The parents' states in each row, the last changing fastest."""
        self.require_within_limit()
        return product(*self.given.values())

    def amended(self, **changes: object) -> Self:
        """With these fields of its recipe changed."""
        return self._replace(recipe=self.recipe.model_copy(update=changes))


def table_name(node: str, which: TableName) -> str:
    """Also the name of the judgment that is made for the table."""
    return node if which == "initial" else f"{node}:transition"


class SavedCase(Record):
    """A scenario: named findings, with `reasons` by their nodes, and a study's `recordings`."""

    evidence: dict[str, Value]
    description: str = ""
    category: str = ""
    reasons: dict[str, str] = optional({})
    recordings: Names = optional(())


class NetworkSpec(Record):
    name: str = ""
    description: str = ""
    slices: Annotated[int, Field(ge=1, le=MAX_SLICES)] | None = None
    slice_minutes: Annotated[Number, Field(gt=0)] | None = None
    from_reports: FromReports | None = optional()
    nodes: dict[str, NodeSpec]
    cases: dict[str, SavedCase] = {}

    def tables(self, *names: str) -> Iterator[TableSpec]:
        """Those of the named nodes, or of all."""
        for name in names or self.nodes:
            node = self.nodes[name]
            parents, previous = with_axes(self.nodes, node)
            given = {parent: self.nodes[parent].states for parent in parents}
            yield (first := TableSpec(name, "initial", node, given, node.states, node.kind))
            if node.transition:
                before = {parent + PREVIOUS: self.nodes[parent].states for parent in previous}
                yield first._replace(
                    which="transition",
                    recipe=node.transition,
                    given=given | before,
                    first=first,
                    slice_minutes=self.slice_minutes,
                )

    def label(self, name: str) -> str:
        """What to call a node, or a parent such as stress@-1, in a sentence."""
        stem = name.removesuffix(PREVIOUS)
        label = self.nodes[stem].label if stem in self.nodes else ""
        return (label or stem) + ("" if stem == name else " a slice earlier")

    def with_recipe(self, name: str, which: TableName, recipe: Recipe) -> Self:
        fields = {key: getattr(recipe, key) for key in Recipe.model_fields}
        node = self.nodes[name]
        if which == "transition":
            fields = {"transition": Transition(previous=node.previous, **fields)}
        return self.with_node(name, node.model_copy(update=fields))

    def with_table(self, table: TableSpec) -> Self:
        return self.with_recipe(table.node, table.which, table.recipe)

    def with_node(self, name: str, node: NodeSpec) -> Self:
        return self.model_copy(update={"nodes": self.nodes | {name: node}})
