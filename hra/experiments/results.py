"""The results of the analyses of an experiment. Reading one loads neither pandas nor SciPy."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from hra.base.records import Record
from hra.base.results import Plotted, Shown
from hra.experiments.design import Design, TableSource
from hra.support.results import CrewTrial, Evaluation

ALPHA, FEWEST_PEOPLE = 0.05, 5
_BLUR = 1.2
Verdict = Literal[
    "constant", "too few", "untestable", "reversed", "unrelated", "no better than the mean",
    "not shown", "offset", "on average only", "agree",
]  # fmt: skip


class Measure(Record):
    """`difference` and Hedges' `g` are of the second group less the first, where there are two.
    In a paired t test, `g` is in deviations of the people's differences.

    `means` and `counts` are of the people whom the `test` takes. It leaves out the `incomplete`,
    who lack a value in some group. `shares` place each mean between the measure's least and
    greatest value. Without a test, `untested` says why.
    """

    means: dict[str, float]
    counts: dict[str, int]
    shares: dict[str, float]
    test: str = ""
    incomplete: int = 0
    difference: float | None = None
    difference_interval: tuple[float, float] | None = None
    g: float | None = None
    g_interval: tuple[float, float] | None = None
    p: float | None = None
    p_adjusted: float | None = None
    untested: str = ""

    @property
    def is_supported(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


class Link(Record):
    first: str
    second: str
    r: float
    count: int


class GroupComparison(Plotted, Record):
    """`groups` has the number of people in each, or of crews if they are the `unit`, which is a
    column. It is `paired` if some are in several groups.

    `labels_kept` says that the groups' labels are cleared for a report. `withheld` says why a
    recorded comparison has no figures.

    >>> comparison = hra.compare_groups("decision-support/experiment.xlsx", "support")
    >>> tests = comparison.frame()[["measure", "test", "p_adjusted"]]
    """

    source: TableSource
    design: Design
    simulated: bool
    groups: dict[str, int]
    paired: bool
    measures: dict[str, Measure]
    correlations: tuple[Link, ...]
    notes: tuple[str, ...]
    unit: str | None = None
    labels_kept: bool = False
    withheld: str = ""

    _headline: ClassVar[tuple[str, ...]] = ("groups", "measures", "supported")

    @property
    def supported(self) -> list[str]:
        return [name for name, measure in self.measures.items() if measure.is_supported]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json") | {"supported": self.supported}


class Anova(Record):
    """One way, with the predicted and the measured values as its two groups."""

    f: float
    df: tuple[int, int]
    p: float


class Validity(Shown, Record):
    """Differences are predicted less measured. The tests take each person's mean once.

    `p_equivalence` is the larger of two one-sided t tests against ± `margin`. `network` is the
    hash of the one that predicted. `withheld` says why a recorded check has no verdict.

    >>> model = hra.read_network("plant/model.yaml")
    >>> validity = hra.check_predictions("plant/scores.csv", "sagat", model, "sa=kept")
    >>> validity.frame().columns.tolist()
    ['line', 'predicted', 'measured', 'difference']
    """

    source: TableSource
    simulated: bool
    predicted_by: str
    measured_by: str
    network: str | None
    cases: tuple[tuple[int, float, float], ...]
    units: int
    difference: float
    interval: tuple[float, float]
    mean_absolute: float
    r: float | None
    anova: Anova
    margin: float
    p_equivalence: float
    notes: tuple[str, ...]
    withheld: str = ""

    _headline: ClassVar[tuple[str, ...]] = ("verdict", "units", "difference", "r")

    @property
    def p_correlation(self) -> float | None:
        """Two-sided, of `r`."""
        from scipy import stats

        if self.r is None:
            return None
        shape = self.units / 2 - 1
        return min(1.0, 2 * float(stats.beta.cdf((1 - abs(self.r)) / 2, shape, shape)))

    @property
    def skill(self) -> float | None:
        """1 less their squared error over that of the measured mean, over all cases. At 0 or
        below, that one number is as good a prediction."""
        _, predicted, measured = np.array(self.cases).T
        if np.ptp(measured) < 1e-12:
            return None
        return float(1 - np.mean((predicted - measured) ** 2) / measured.var())

    @property
    def verdict(self) -> Verdict:
        r, p, skill = self.r, self.p_correlation, self.skill
        if np.ptp([predicted for _, predicted, _ in self.cases]) < 1e-12:
            return "constant"
        if self.units < FEWEST_PEOPLE:
            return "too few"
        if r is None or p is None or skill is None or self.withheld:
            return "untestable"
        if r < 0 and p < ALPHA:
            return "reversed"
        if p >= ALPHA:
            return "unrelated" if skill <= 0 or r <= 0 else "not shown"
        if skill <= 0:
            return "no better than the mean"
        if self.p_equivalence >= ALPHA:
            return "offset"
        return "on average only" if self.mean_absolute > self.margin else "agree"

    @property
    def predicts(self) -> bool:
        """Whether they rise with the scores beyond chance, and come closer than the mean does."""
        return self.verdict in ("offset", "on average only", "agree")

    @property
    def is_equivalent(self) -> bool:
        """Whether they predict, and the mean difference lies within the margin."""
        return self.predicts and self.p_equivalence < ALPHA

    def to_dict(self) -> dict[str, Any]:
        cases = [
            {"line": n, "predicted": p, "measured": m, "difference": p - m}
            for n, p, m in self.cases
        ]
        derived = ("verdict", "predicts", "p_correlation", "skill")
        figures = self.model_dump(mode="json") | {"cases": cases, "equivalent": self.is_equivalent}
        return figures | {name: getattr(self, name) for name in derived}


@dataclass(frozen=True)
class Scores(Shown):
    """One questionnaire. Each row has its `keys`, and its index first among its `scales`.

    Where the table has an index of its own, `agreeing` counts the rows that match it, and
    `differing` has each other row's place, its index and ours. `withheld` says why recorded scores
    are not to be used.

    >>> items = ["mental", "physical", "temporal", "performance", "effort", "frustration"]
    >>> answers = pd.DataFrame([[30, 40, 50, 60, 70, 50]], columns=items)
    >>> (scores,) = hra.score_questionnaires(answers)
    >>> table = scores.frame()
    """

    name: str
    origin: str
    keys: dict[str, list[str]]
    scales: dict[str, list[float | None]]
    agreeing: int | None = None
    differing: tuple[tuple[str, float | None, float | None], ...] = ()
    notes: tuple[str, ...] = ()
    withheld: str = ""
    # The table's columns that are no part of any score. They are not recorded.
    unused: tuple[str, ...] = field(default=(), compare=False)

    _headline: ClassVar[tuple[str, ...]] = ("name", "origin", "rows")

    @property
    def header(self) -> list[str]:
        return [*self.keys, *self.scales]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.keys.values(), *self.scales.values(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
        differing = [
            dict(zip(("place", "stated", "scored"), d, strict=True)) for d in self.differing
        ]
        about = {"name": self.name, "origin": self.origin, "agreeing": self.agreeing}
        return about | {"differing": differing, "notes": self.notes, "rows": rows}


@dataclass(frozen=True)
class RunTimes(Plotted):
    """In seconds after `start`, which is the fault's onset or else the first alarm.

    `deviation` is the mean distance of the operator's setting from the advice. `curves` has the
    time, the setting and the advice wherever there was advice and a setting.

    >>> (times,) = hra.run_times("decision-support/console.csv")
    >>> seconds = times.frame()[["reaction", "response", "recovery"]]
    """

    run: str
    simulated: bool
    counted_from: str
    start: float
    reaction: float | None
    response: float | None
    recovery: float | None
    status: str
    deviation: float | None
    curves: dict[str, list[float]]
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Gaze(Plotted):
    """`shares` are of the gaze time, in rows from the top, over a screen of `size`.

    Each recording weighs the same. `samples` lay on the screen, and `left_out` did not, or were
    lost or no fixation.

    >>> points = pd.DataFrame({"time": range(40), "x": [200, 900] * 20, "y": [300, 500] * 20})
    >>> gaze = hra.gaze_map(points, size=(1920, 1080))
    >>> round(float(gaze.frame()["share"].sum()), 9)
    1.0
    """

    recordings: int
    samples: int
    left_out: int
    size: tuple[float, float]
    unit: str
    shares: list[list[float]]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def blurred(self) -> list[list[float]]:
        from scipy.ndimage import gaussian_filter

        return [row.tolist() for row in gaussian_filter(np.array(self.shares), _BLUR)]


Result = Evaluation | CrewTrial | GroupComparison | Validity | Scores | RunTimes | Gaze
# What each is called, unless it is given a name.
TITLES: dict[type, str] = {
    Evaluation: "Decision support on simulated faults",
    CrewTrial: "Simulated crews with and without support",
    GroupComparison: "Groups compared",
    Validity: "Predictions against measurements",
    Scores: "Questionnaire scores",
    RunTimes: "Times of a run",
    Gaze: "Gaze",
}
