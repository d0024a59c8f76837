"""Following a recording as it grows, or replaying one: the filtered risk, a forecast, an alert."""

import time
from codecs import BOM_UTF16_LE
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from hra.analyses.requests import default_target
from hra.base.errors import HraError
from hra.base.files import InputFile, read_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.results import Shown
from hra.evidence.applying import Applier
from hra.evidence.arguments import (
    ClassStates,
    GivenSettings,
    GrowingPath,
    InputNodes,
    NamedMaker,
    NodeName,
)
from hra.evidence.cases import TooShortError
from hra.evidence.crews import watched_scenario
from hra.evidence.data import Data
from hra.evidence.devices import data_of
from hra.evidence.generated import Generated, Pairs, Slice
from hra.evidence.input_findings import InputNode, input_nodes, input_notes, worst_state
from hra.evidence.memory import Memory
from hra.evidence.reading import Reading, read_data, selected
from hra.evidence.slicing import Slicing
from hra.evidence.transitions import check_slice_length
from hra.model.findings import Evidence
from hra.network.network import Network
from hra.tables.csv_reading import read_text_grid
from hra.tables.reading import WORKBOOKS, with_file_options
from hra.tables.shaping import laid_out

MOST_AHEAD = 1000
_POLL_SECONDS = 0.2
_FEWEST_LINES = 4
_TARGET = Ask("Follow", "What to follow.", metavar="NODE=STATE", empty="the model's target")
_SCENARIO = Ask("Scenario", "A saved one, whose findings on static nodes hold.")
_CREW = Ask("Crew", "Whose recordings on static nodes hold, if of several crews.")
_FINDINGS = Ask(help="On a static node.", flag="--evidence -e", metavar="NODE=STATE", typed=list)


@dataclass(frozen=True)
class Tick(Shown):
    """One slice: the target's probability given all so far, and in the slices to come.

    An alert is `held` where the probability has fallen only for want of evidence.
    """

    slice: int
    verdict: str
    probability: float
    forecast: tuple[float, ...]
    alert: bool
    alert_in: int | None
    held: bool = False

    @property
    def message(self) -> str:
        if self.alert:
            return "ALERT, held" if self.held else "ALERT"
        return f"alert expected in {self.alert_in}" if self.alert_in else ""

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@public
class Watch:
    """It follows its `target` at whichever slice is the present.

    >>> model = hra.read_network("decision-support/model.yaml")
    >>> files = "decision-support/fitted.json", "decision-support/upset.csv"
    >>> watch = hra.Watch(model, *files, "course", hra.Slicing(seconds=60))
    >>> ticks = watch.poll()
    """

    def __init__(
        self,
        network: Network,
        maker: NamedMaker,
        data: GrowingPath,
        node: NodeName,
        slicing: Slicing | None = None,
        mapping: ClassStates = (),
        target: Annotated[str | None, _TARGET] = None,
        threshold: Annotated[float, Ask("Alert at", "The probability that raises an alert.")] = 0.3,
        ahead: Annotated[int, Ask("Forecast", "How many slices to forecast.")] = 3,
        evidence: Annotated[Evidence | None, _FINDINGS] = None,
        settings: GivenSettings = None,
        reading: Reading | None = None,
        scenario: Annotated[str | None, _SCENARIO] = None,
        crew: Annotated[str | None, _CREW] = None,
        inputs: InputNodes = None,
    ) -> None:
        if not 0 < threshold <= 1 or not 0 <= ahead <= MOST_AHEAD:
            raise HraError(
                "The threshold is a probability above 0, "
                f"and the forecast takes 0 to {MOST_AHEAD:,} slices."
            )
        names = network.names()
        name, _, state = (target or default_target(network)).partition("=")
        followed, observed = names.instances(name)[0], names.instances(node)[0]
        if observed.slice is None:
            raise HraError(f"{node} is not dynamic, so it takes no finding slice by slice.")
        self._followed = followed.node
        self._state = names.states(followed)[names.state(followed, state)]
        self.target, self.threshold = f"{self._followed}={self._state}", threshold
        self._slicing = slicing or Slicing()
        if self._slicing.count:
            raise HraError("Equal parts need a finished recording. Give the length of a slice.")
        self._network, self._node = network, observed.node
        self._mapping, self._ahead = mapping, ahead
        self._applier = Applier(maker, settings or {}, is_watching=True)
        self._reading = reading or Reading()
        self._given, self.under = watched_scenario(network, scenario, evidence, crew)
        self._filter = network.live(self._given, self._followed)
        self._memory = Memory(network, self._node, self._given)
        self._stated_inputs = inputs or {}
        self._inputs: tuple[InputNode, ...] | None = None
        self._static: dict[str, str] = {}
        self._steps: list[Mapping[str, Any]] = []
        self._path, self._content = Path(data), b""
        self._taken: tuple[Slice, ...] = ()
        self.ticks: list[Tick] = []
        self.notes: tuple[str, ...] = ()
        self._finished: Generated | None = None

    def poll(self) -> list[Tick]:
        """The slices that have ended since the last call. A line still being written waits."""
        if self._path.suffix.lower() in WORKBOOKS:
            raise HraError("A workbook does not grow line by line. Replay it.")
        content = read_file(self._path).content
        end = content.rfind(b"\n") + 1
        # In UTF-16 as Windows writes it, a line end has a second byte.
        if end and content.startswith(BOM_UTF16_LE):
            end = content.rfind(b"\n\0") + 2
        content = content[:end]
        if not content.startswith(self._content):
            raise HraError(
                f"{self._path.name} was rewritten, and not added to. Start the watch again."
            )
        is_new, self._content = content != self._content, content
        if not is_new or len(content.split(b"\n", _FEWEST_LINES)) <= _FEWEST_LINES:
            return []
        layout = with_file_options(self._reading.layout, None, self._reading.encoding)
        grid = read_text_grid(InputFile(self._path, content), layout)
        grid = laid_out(grid, layout.of(self._path.name))
        source = Source(file=self._path.name, sha256="")
        data = data_of(grid, source, self._path, self._reading.time, is_growing=True)
        parts = selected([data], self._reading.where)
        try:
            generated = self._apply(parts, growing=True)
        except TooShortError:
            return []
        return list(self._advance(generated))

    def follow(
        self, idle: float | None = None, pause: Callable[[float], object] = time.sleep
    ) -> Iterator[Tick]:
        """Until the file has not grown for `idle` seconds, or for ever."""
        quiet = 0.0
        while idle is None or quiet <= idle:
            size = len(self._content)
            yield from self.poll()
            quiet = quiet + _POLL_SECONDS if size == len(self._content) else 0
            pause(_POLL_SECONDS)

    def load(self) -> Generated:
        """Reads a finished recording, ready for a replay."""
        self._finished = self._apply(read_data(self._path, self._reading))
        self._entered_inputs(self._finished, self._pairs(self._finished))
        return self._finished

    def replay(
        self, speed: float | None = None, pause: Callable[[float], object] = time.sleep
    ) -> Iterator[Tick]:
        """At `speed` times real time, or at once. A slice of unknown length takes a second."""
        if speed is not None and not speed > 0:
            raise HraError("The speed must be above 0.")
        generated = self._finished or self.load()
        for tick in self._advance(generated):
            yield tick
            pause((generated.slice_seconds or 1) / speed if speed else 0)

    def _apply(self, parts: list[Data], growing: bool = False) -> Generated:
        """Slices last as long as the network's, unless that is said or the data has no times."""
        slicing, minutes = self._slicing, self._network.spec.slice_minutes
        if minutes and not slicing.is_set and parts[0].time is not None:
            slicing = replace(slicing, seconds=60 * minutes)
        return self._applier.apply(parts, slicing, growing)

    def _pairs(self, generated: Generated) -> Pairs:
        if generated.is_static:
            raise HraError("Say how long a slice is, in seconds or in rows.")
        check_slice_length(self._network, generated)
        return generated.pairs(self._mapping, self._network.nodes[self._node].states)

    def _entered_inputs(self, generated: Generated, pairs: Pairs) -> list[InputNode]:
        """Those that are findings in place of the output. The first slices settle which."""
        network, self.notes = self._network, generated.notes
        if self._inputs is None:
            self._inputs = input_nodes(network, self._node, generated, pairs, self._stated_inputs)
        entered = [input_ for input_ in self._inputs if input_.states]
        typed = {finding.node for finding in self._given} & {input_.node for input_ in entered}
        if entered:
            self.notes += ("Its inputs are nodes, so the verdict is only a cross-check.",)
        self.notes += tuple(input_notes(network, generated, self._inputs, sorted(typed)))
        return entered

    def _read(self, generated: Generated, inputs: list[InputNode], number: int) -> dict[str, str]:
        """A slice's findings on dynamic nodes. A new one on a static node runs the filter anew."""
        static, now = dict(self._static), {}
        for input_ in inputs:
            if self._network.nodes[input_.node].dynamic:
                if state := worst_state(generated, input_, slice(number, number + 1)):
                    now[input_.node] = state
            elif all(finding.node != input_.node for finding in self._given) and (
                state := worst_state(generated, input_, slice(number + 1))
            ):
                static[input_.node] = state
        if static != self._static:
            self._static, findings = static, [*self._given, *self._network.findings(static)]
            self._filter = self._network.live(findings, self._followed)
            for step in self._steps:
                self._filter.step(step)
        return now

    def _clears_below(self, latest: Slice) -> float:
        """The probability below which there is no alert after this slice.

        In a gap the probability sinks by itself. So an alert outlasts the gap, and then goes only
        with evidence that lowers the probability further. So too where a slice counts for less
        because it repeats the last.
        """
        if not (self.ticks and self.ticks[-1].alert):
            return self.threshold
        if not latest.is_sound:
            return 0.0
        if self._taken[-1].is_sound and not self.ticks[-1].held and latest.least_weight == 1:
            return self.threshold
        (unseen,) = self._filter.forecast(1)
        return unseen[self._followed][self._state]

    def _advance(self, generated: Generated) -> Iterator[Tick]:
        pairs = self._pairs(generated)
        if generated.slices[: len(self._taken)] != self._taken:
            raise HraError("Rows have come for slices that are over. Start the watch again.")
        inputs, first = self._entered_inputs(generated, pairs), len(self._taken)
        entered = generated.entered(pairs, self._memory, first)
        for number, latest in enumerate(generated.slices[first:], first):
            if inputs:
                self._steps.append(self._read(generated, inputs, number))
            clears_below = self._clears_below(latest)
            step = self._steps[-1] if inputs else {self._node: next(entered).likelihood}
            now = self._filter.step(step)
            self._taken = generated.slices[: number + 1]
            forecast = self._filter.forecast(self._ahead)
            ahead = tuple(belief[self._followed][self._state] for belief in forecast)
            risk = now[self._followed][self._state]
            due = next((n for n, value in enumerate(ahead, 1) if value >= self.threshold), None)
            is_held = clears_below <= risk < self.threshold
            alert = is_held or risk >= self.threshold
            self.ticks.append(Tick(number, latest.verdict, risk, ahead, alert, due, is_held))
            yield self.ticks[-1]
