"""The forms for training a generator, and for what it then does with data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import hra
from hra.base import split_names, split_pairs
from hra.learning import learned_blocks
from hra.study import read_named
from tui.screens.form import ENCODING, Field, Values
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.step_tab import StepTab

_DATA = Field("data", "Data", "", "A table, a recording, or a folder of them.", "path")
_READING = (
    Field("where", "Only rows", hint="As subject=P1. Empty takes all."),
    Field("sheet", "Sheets", hint="Of a workbook. Several, as A, B, are joined."),
    Field("time", "Time column", hint="Empty finds it by its heading. none: there is no clock."),
    ENCODING,
    *LAYOUT,
)
_SYNTHETIC = Field(
    "synthetic", "The data is", "", "Made-up data is marked so.", "choice", ("real", "synthetic")
)
_CUTS = ("seconds each", "equal parts", "rows each", "markers")
_AFTER_TRAINING = ("column", "cuts", "classes")


def _pairs(text: str) -> dict[str, str]:
    return read_named(filter(str.strip, text.split(";")))


def _settings_field(known: Mapping[str, object]) -> Field:
    stated = "; ".join(f"{key}={value}" for key, value in known.items())
    return Field("settings", "Settings", hint=f"With ; between. By default: {stated or 'none'}")


def _reading(values: Values) -> "hra.Reading":
    sheet, encoding, time = map(values.optional, ("sheet", "encoding", "time"))
    return hra.Reading(sheet, encoding, time, _pairs(values["where"]), layout_of(values))


def _slicing(values: Values) -> "hra.Slicing":
    by, start = values["by"], values.optional("start")
    if by == "seconds each":
        return hra.Slicing(values.number("slices"), start=start)
    if by == "markers":
        if values["slices"]:
            raise hra.HraError("Markers cut the slices themselves. Empty the number of slices.")
        return hra.Slicing(markers=True, start=start)
    if by == "equal parts":
        return hra.Slicing(count=values.integer("slices"), start=start)
    return hra.Slicing(rows=values.integer("slices"), start=start)


class EvidenceForms:
    """`trained` and `attached` get the name of what was made."""

    def __init__(
        self, tab: StepTab, trained: Callable[[str], object], attached: Callable[[str], object]
    ) -> None:
        self._tab, self._own = tab, tab.study.evidence
        self._trained, self._attached = trained, attached

    def _choose(
        self, title: str, then: Callable[[str, Mapping[str, Any]], object], fitted: bool
    ) -> None:
        """With `fitted`: the study's, and those that can judge untrained."""

        def offer(listed: list[dict[str, Any]]) -> None:
            actions: dict[str, Callable[[], object]] = {}
            for name in self._own.names() if fitted else ():
                free = {
                    k: v for k, v in self._own.fitted(name).settings.items() if k in _AFTER_TRAINING
                }
                actions[f"{name} (fitted)"] = partial(then, name, free)
            for each in (e for e in listed if not fitted or "bound" in e["settings"]):
                actions[f"{each['name']}: {each['description']}"] = partial(
                    then, each["name"], each["settings"]
                )
            self._tab.menu(title, actions)

        self._tab.wait("Finding the generators", lambda _: hra.list_generators(), offer)

    def train(self) -> None:
        def ask(generator: str, settings: Mapping[str, Any]) -> None:
            fields = [
                _DATA,
                Field("target", "Target", hint="The column of labels."),
                Field(
                    "person",
                    "Person",
                    hint="The column that says whose a row is. Or: file, folder, line.",
                ),
                Field("ignore", "Leave out", hint="Columns, with commas between."),
                _settings_field(settings),
                Field("seed", "Seed", "1"),
                Field("name", "Name", hint="In the study. It may stay empty."),
                *_READING,
                _SYNTHETIC,
            ]

            def submit(values: Values) -> str:
                fitted = hra.train(
                    generator,
                    values.path("data"),
                    values["target"],
                    values["person"],
                    split_names(values["ignore"]),
                    _pairs(values["settings"]),
                    values.integer("seed"),
                    _reading(values),
                    values["synthetic"] == "synthetic",
                    values.progress,
                )
                return self._own.add(fitted, values.optional("name"))

            self._tab.ask(f"Train {generator}", fields, submit, self._trained, slow=True)

        self._choose("Train which generator?", ask, fitted=False)

    def import_fitted(self) -> None:
        fields = [
            Field("file", "File", "", "From hra evidence train.", "path"),
            Field("name", "Name"),
        ]
        self._tab.ask(
            "Import a fitted generator",
            fields,
            lambda values: self._own.add(
                hra.read_fitted(values.path("file")), values.optional("name")
            ),
            self._trained,
            slow=True,
        )

    def export(self, model: str | None, evidence: str | None) -> None:
        def submit(values: Values) -> str:
            if model:
                self._own.fitted(model).write(values.path("file"))
            elif evidence:
                stated = self._own.stated(self._tab.workspace.network)[evidence]
                stated.generated.write(values.path("file"), stated.node, stated.pairs)
            return f"Wrote {values.path('file')}."

        if model or evidence:
            field = Field("file", "File", "fitted.json" if model else "evidence.csv", kind="output")
            self._tab.ask(f"Write {model or evidence}", [field], submit, self._tab.tell, slow=True)

    def _ask(
        self,
        verb: str,
        more: list[Field],
        submit: Callable[[Values, dict[str, Any]], Any],
        then: Callable[[Any], object],
    ) -> None:
        """What attaching, estimating and watching all need, and then their own fields."""
        network = self._tab.study.networks.get(self._tab.workspace.network)
        nodes = [name for name, node in network.nodes.items() if node.kind == "chance"]
        minutes = network.spec.slice_minutes
        usual = (
            f"Empty takes the network's {60 * minutes:g} s."
            if minutes
            else "Empty makes one finding, for a static node."
        )

        def ask(maker: str, settings: Mapping[str, Any]) -> None:
            fields = [
                _DATA,
                Field(
                    "node",
                    "Node",
                    next((n for n in nodes if n in maker.split("-")), ""),
                    options=nodes,
                ),
                Field("slices", "Slices", hint=f"A number. {usual}"),
                Field("by", "  as", "", "", "choice", _CUTS),
                Field(
                    "start",
                    "  from",
                    hint="A marker, seconds, or a time. Empty is the first sample.",
                ),
                Field(
                    "map",
                    "Class=state",
                    hint="As high=poor; low=nominal; low=good. Like names need none.",
                ),
                _settings_field(settings),
                *more,
                *_READING,
            ]

            def read(values: Values) -> object:
                shared = {
                    "maker": maker,
                    "data": values.path("data"),
                    "node": values["node"],
                    "slicing": _slicing(values),
                    "mapping": [each for each in values["map"].split(";") if each.strip()],
                    "settings": _pairs(values["settings"]),
                    "reading": _reading(values),
                    "network": network.name,
                }
                return submit(values, shared)

            self._tab.ask(f"{verb} {maker}", fields, read, then, slow=True)

        self._choose(f"{verb} which generator?", ask, fitted=True)

    def attach(self) -> None:
        def submit(values: Values, shared: dict[str, Any]) -> str:
            own: dict[str, Any] = {
                "add_node": values["new"] == "to be added",
                "synthetic": values["synthetic"] == "synthetic",
            }
            return self._own.attach(**shared, **own)

        new = Field(
            "new",
            "The node is",
            "",
            "A new one has a state for each class.",
            "choice",
            ("there", "to be added"),
        )
        self._ask("Attach", [new, _SYNTHETIC], submit, self._attached)

    def transition(self) -> None:
        def submit(values: Values, shared: dict[str, Any]) -> "hra.Learning":
            return self._own.estimate_transition(
                **shared,
                given=split_pairs(values["given"], "training=good"),
                sample_size=values.optional("size"),
                synthetic=values["synthetic"] == "synthetic",
            )

        more = [
            Field("given", "Recorded with", hint="The other parents' states, as training=good."),
            Field(
                "size", "Sample size", hint="How many slices an elicited row is worth. Empty is 10."
            ),
            _SYNTHETIC,
        ]
        self._ask(
            "Estimate a transition by",
            more,
            submit,
            lambda found: self._tab.page("The transition", learned_blocks(found)),
        )

    def watch(self) -> None:
        from tui.screens.watch import WatchScreen

        def submit(values: Values, shared: dict[str, Any]) -> Callable[[], WatchScreen]:
            own: dict[str, Any] = {
                "target": values.optional("target"),
                "threshold": values.real("threshold"),
                "ahead": values.integer("ahead"),
            }
            watch, speed = self._own.watch(**shared, **own), values.number("speed")
            if speed is None:
                watch.poll()
                return partial(WatchScreen, watch, watch.follow)
            watch.load()
            return partial(WatchScreen, watch, partial(watch.replay, speed))

        more = [
            Field(
                "speed", "Replay at", hint="Times real time, as 20. Empty follows a growing file."
            ),
            Field("target", "Follow", hint="NODE=STATE. Empty takes the Analysis tab's target."),
            Field("threshold", "Alert at", "0.3", "A probability."),
            Field("ahead", "Forecast", "3", "How many slices."),
        ]
        self._ask("Watch by", more, submit, lambda screen: self._tab.app.push_screen(screen()))
