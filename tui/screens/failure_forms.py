"""The forms for each part of a failure event. Each shows the HEP while it is filled in."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial

from hra.failures import (
    GROUPS,
    HELD,
    METHOD_NAMES,
    QUESTIONS,
    headline,
    level_options,
    timeline_text,
    to_fields,
)
from hra.methods import FACTORS, LEVELS, NOMINAL, PARTS, TIMES, PartName
from tui.screens.form import Field, Values
from tui.screens.step_tab import StepTab

UNSET = "–"
_ANSWERS = (UNSET, "yes", "no")
_STEPS = (
    "A line for each step: what | HEP | source. Under it: recovery | what | HEP | source | "
    "dependence. Write a median as 0.003 median 3, with its error factor."
)
_PARTS = {**METHOD_NAMES, "timeline": "timeline", "dependence": "dependence"}


def dependence_fields(known: Mapping[str, str]) -> list[Field]:
    stated = "In place of the level that the answers give. It needs a reason."
    return [
        *(
            Field(
                q,
                q.replace("_", " ").capitalize(),
                known.get(q, ""),
                "As the error before.",
                "choice",
                _ANSWERS,
            )
            for q in QUESTIONS
        ),
        Field(
            "dependence",
            "or level",
            known.get("dependence", ""),
            stated,
            "choice",
            (UNSET, *LEVELS),
        ),
        Field("dependence_reason", "Reason", known.get("dependence_reason", "")),
    ]


def filled(values: Values) -> dict[str, str]:
    return {key: "" if text == UNSET else text for key, text in values.items()}


class EventForms:
    """`then` gets the event's id after a change. An empty id is a new event."""

    def __init__(self, tab: StepTab, id_: str, then: Callable[[str], object]) -> None:
        self._tab, self._id, self._then, self._register = tab, id_, then, tab.study.failures
        self._event = self._register.event(id_) if id_ else None
        self._known = to_fields(self._event) if self._event else {}

    def menu(self) -> None:
        actions: dict[str, Callable[[], object]] = {
            **{f"SPAR-H: {part}": partial(self.worksheet, part) for part in PARTS[::-1]},
            "From a network": self.network,
            "Sum of steps": self.steps,
            "Cited value": self.value,
            "Timeline": self.timeline,
            "Dependence on an earlier error": self.dependence,
            "Id, description, cues, reports, error factor, method of record": self.general,
        }
        for part, name in _PARTS.items():
            if self._known.keys() & GROUPS[part]:
                clear = partial(self._register.clear, self._id, part)
                actions[f"Take away the {name}"] = partial(self._tab.attempt, clear)
        self._tab.menu(f"Change what of {self._id}?", actions)

    def _text(self, key: str, label: str, hint: str = "", options: Sequence[str] = ()) -> Field:
        value = self._known.get(key, "")
        return Field(key, label, value, hint, "lines" if "\n" in value else "text", options)

    def _choice(self, key: str, label: str, hint: str, options: Sequence[str]) -> Field:
        return Field(key, label, self._known.get(key, ""), hint, "choice", options)

    def _time_reason(self) -> Field:
        hint = (
            "Needed where the timeline contradicts SPAR-H's level of time: why that level stands."
        )
        return self._text("time_reason", "Level's reason", hint)

    def _own(self, given: dict[str, str]) -> dict[str, str]:
        """Without the untouched fields that another program has changed since."""
        known, now = self._known, to_fields(self._register.event(self._id)) if self._id else {}
        return {
            key: text
            for key, text in given.items()
            if now.get(key) == known.get(key)
            or text not in ([known[key]] if key in known else ["", NOMINAL])
        }

    def _ask(
        self,
        title: str,
        fields: Sequence[Field],
        read: Callable[[Values], dict[str, str]] = filled,
        method: str | None = None,
    ) -> None:
        def preview(values: Values) -> str:
            event = self._register.edited(self._id, read(values))
            said = [timeline_text(event.timeline)] if event.timeline and "window" in values else []
            if method and method not in event.methods:
                return ""
            if method and method != event.method:
                event = event.model_copy(update={"method": method})
            # Only one method is shown, so a slow network need not be asked.
            alone = event.model_copy(update={"network": None} if event.method != "network" else {})
            return "\n".join([*said, headline(self._register.assess(alone))])

        self._tab.ask(
            f"{self._id}: {title}",
            fields,
            lambda values: self._register.set(self._id, **self._own(read(values))).id,
            self._then,
            slow=True,
            preview=None if method == "network" else preview,
        )

    def general(self) -> None:
        methods = [METHOD_NAMES[each] for each in self._event.methods] if self._event else []
        record = METHOD_NAMES[self._event.method] if self._event and self._event.method else ""
        spread = "The 95th percentile over the median. Empty takes the non-informative beta."
        fields = [
            Field("id", "Id", self._id, "As the PSA names it, such as HPI-XHE-XM-FAB."),
            self._text("description", "Description"),
            self._choice(
                "type", "Type", "Beside the initiating event.", ("after", "before", "causing")
            ),
            *(self._text(key, key.capitalize()) for key in ("cues", "procedures", "assumptions")),
            self._text("reports", "Reports", "The ids of event reports, with ; between."),
            self._text("error_factor", "Error factor", spread),
            *([Field("method", "Of record", record, "", "choice", methods)] if methods[1:] else []),
        ]

        def submit(values: Values) -> str:
            id_, given = (
                values["id"],
                self._own({k: text for k, text in values.items() if k != "id"}),
            )
            with (
                self._tab.study.action(f"Rename {self._id} to {id_}")
                if self._id not in ("", id_)
                else nullcontext()
            ):
                if not self._id:
                    self._register.require_free(id_)
                elif id_ != self._id:
                    self._register.rename(self._id, id_)
                return self._register.set(id_, **given).id

        def finished(id_: str) -> None:
            self._then(id_)
            if not self._id:
                EventForms(self._tab, id_, self._then).menu()

        self._tab.ask(self._id or "Add a failure event", fields, submit, finished, slow=True)

    def worksheet(self, part: PartName) -> None:
        known, names, fields = self._known, {}, []
        for factor in FACTORS:
            key, options = f"{part}_{factor}", level_options(part, factor)
            level = known.get(key, NOMINAL)
            names[key] = options if level in options.values() else options | {level: level}
            shown = next(text for text, name in names[key].items() if name == level)
            fields += [
                Field(
                    key,
                    factor.replace("_", " ").capitalize(),
                    shown,
                    "",
                    "choice",
                    list(names[key]),
                ),
                self._text(
                    f"{key}_reason", "  why", "A level other than nominal needs its reason."
                ),
            ]
        if "window" in known:
            fields.insert(2, self._time_reason())
        uses = {"modelled": known.get(part, "yes"), "not modelled": "no"}
        if known.get("rule") == "no":
            uses["modelled, with the rule for 3 negatives"] = uses["modelled"]
        fields.append(Field(part, "This part is", "", "", "choice", list(uses)))

        def read(values: Values) -> dict[str, str]:
            levels = {key: own[values[key]] for key, own in names.items()}
            rule = {"rule": "yes"} if "rule" in values[part] else {}
            return {**values, **levels, **rule, part: uses[values[part]]}

        self._ask(f"SPAR-H, {part}", fields, read, "spar_h")

    def value(self) -> None:
        fields = [
            self._text("value", "HEP", "A mean, such as 3e-3."),
            self._text("source", "Source"),
            self._text(
                "median_factor", "If a median: EF", "Its error factor, to turn it into a mean."
            ),
            self._choice(
                "final",
                "Is final",
                "Whether it holds the time and dependence already.",
                ("no", "yes"),
            ),
        ]
        if self._known.get("final") == "yes":
            level = "The level that the figure holds. The event's own takes its place."
            late = "The probability of running out of time that it holds."
            fields += [
                self._choice("final_dependence", "It holds", level, (UNSET, *LEVELS)),
                self._text("final_time", "  and of time", late),
            ]

        def read(values: Values) -> dict[str, str]:
            # Left as they were, these speak of the old figure.
            untouched = [key for key in HELD if values.get(key) == self._known.get(key)]
            return {key: text for key, text in filled(values).items() if key not in untouched}

        self._ask("cited value", fields, read, "value")

    def steps(self) -> None:
        field = Field("steps", "Steps", self._known.get("steps", ""), _STEPS, "lines")
        self._ask("sum of steps", [field], method="steps")

    def network(self) -> None:
        networks = self._tab.study.networks

        def fill(name: str, node: str) -> None:
            spec = networks.spec(name)
            is_same = (self._known.get("network"), self._known.get("node")) == (name, node)
            blank = "; ".join(f"{state}=" for state in spec.nodes[node].states)
            due = f"When the action is due, from 0 to {(spec.slices or 1) - 1}."
            minutes = str(spec.slice_minutes or "").removesuffix(".0")
            fields = [
                *([self._text("slice", "Slice", due)] if spec.nodes[node].dynamic else []),
                *(
                    [
                        Field(
                            "minutes",
                            "Minutes a slice",
                            minutes,
                            "It is the network's, for all events.",
                        )
                    ]
                    if spec.slices
                    else []
                ),
                Field(
                    "fails",
                    "P(fail)",
                    self._known["fails"] if is_same else blank,
                    f"That the action fails, in each state of {node}.",
                ),
                self._text("fails_source", "Source", "Of those probabilities."),
                self._choice(
                    "scenario", "Scenario", "A saved case of the network.", (UNSET, *spec.cases)
                ),
                self._text(
                    "evidence",
                    "and evidence",
                    "As training=poor; stress@0=poor. The findings of tab 6 are not used.",
                ),
            ]

            def submit(values: Values) -> str:
                given = {
                    **self._own({"slice": "", **filled(values)}),
                    "network": name,
                    "node": node,
                }
                with self._tab.study.action(f"Take an HEP for {self._id} from {node} in {name}"):
                    if (typed := given.pop("minutes", minutes)) != minutes:
                        networks.save(networks.get(name).set_slices(spec.slices or 1, typed))
                    return self._register.set(self._id, **given).id

            self._tab.ask(f"{self._id}: from {node}", fields, submit, self._then, slow=True)

        names = networks.names()
        actions: dict[str, Callable[[], object]] = {
            node + f" in {name}" * (len(names) > 1): partial(fill, name, node)
            for name in names
            for node, each in reversed(networks.spec(name).nodes.items())
            if each.kind == "chance"
        }
        self._tab.menu("On which node does the action depend?", actions)

    def timeline(self) -> None:
        sigma = "Of the time's logarithm. Empty means that it is certain."
        counts = "By default as a factor in SPAR-H, and otherwise as a probability."
        fields = [
            field
            for key, title in TIMES.items()
            for field in (
                self._text(key, title, "In minutes: a median."),
                self._text(f"{key}_source", "  source"),
            )
        ]
        fields += [
            self._text("required_sigma", "σ required", sigma),
            self._text("available_sigma", "σ available", sigma),
            self._choice("time_counts", "Time counts as", counts, (UNSET, "factor", "probability")),
            self._time_reason(),
        ]
        self._ask("timeline", fields)

    def dependence(self) -> None:
        others = [each for each in self._register.ids() if each != self._id]
        position = "Of this error in its sequence: 2, 3 or more. Empty means 2."
        fields = [
            self._text(
                "after",
                "After",
                "The error before. This event's HEP then always holds the dependence.",
                others,
            ),
            *dependence_fields(self._known),
            self._text("position", "Position", position),
        ]
        self._ask("dependence", fields)
