"""The forms for each part of a failure event. Each shows the HEP while it is filled in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import hra
from hra.base import INPUT_ERRORS, Ask
from hra.failures import (
    FIRST_METHODS,
    HELD,
    LINK_FIELDS,
    as_texts,
    by_method,
    cautions,
    fields_of,
    headline,
    is_nested,
    spelling_of,
    spellings,
    to_fields,
)
from hra.methods import (
    FACTORS,
    NOMINAL,
    PARTS,
    PartName,
    installed_methods,
    level_options,
    method_title,
    read_varying,
    varying_text,
)
from tui.screens.fields import Field, Values
from tui.screens.grounds import grounded
from tui.screens.outline import OutlineScreen
from tui.screens.step_tab import Actions, StepTab
from tui.screens.varying import Varying, ask_varying
from tui.screens.worksheet_fields import UNSET, filled, form_field

_USES = {"not said": None, "used": True, "left out": False}
_REMOVABLE = ("timeline", "task_analysis", "dependence", "variant")
_GENERAL = (
    "description",
    "type",
    "cues",
    "procedures",
    "assumptions",
    "reports",
    "error_factor",
    "screening_value",
)
_FROM_STEPS = "Empty takes it from the task analysis."
_LOW_POWER = (
    "This worksheet is for low power, and hra lacks those multipliers. So a level can only stay "
    "as imported, or become nominal. For another HEP, press esc and enter, choose Cited value, "
    "and make that of record."
)
_RULES = {"skipped": "no", "applied": "yes"}
_RULE_LABEL = "Rule for three"
_TIMES = ("window", "delay", "decide", "act", "action_time", "diagnosis_time")
_NewId = Annotated[str, Ask("New id", "As the PSA names it.")]
_WhyVariant = Annotated[str, Ask("Reason", "Why it differs, as for a fire or an earthquake.")]
_Multiplier = Annotated[float, Ask("Multiplier", "On the method's figure.")]


def part_fields(part: str, known: Mapping[str, str], keys: Iterable[str] = ()) -> list[Field]:
    """Of a method's worksheet or another part, filled with the `known` texts."""
    declared = spellings()[part].fields
    return [form_field(key, declared[key], known.get(key)) for key in keys or declared]


def with_grounds(fields: Sequence[Field]) -> list[Field]:
    """Of any part of an event."""
    return grounded(fields, time_reason=_TIMES, dependence_reason=("after", *LINK_FIELDS))


def _levels(part: PartName, factor: str, level: str, is_low_power: bool) -> dict[str, str]:
    """Each under its text. One with a file's own multiplier stands beside that of its name."""
    options = {}
    for text, name in level_options(part, factor).items():
        if name == NOMINAL or not is_low_power:
            options[text] = name
        if level.startswith(f"{name} ×") and " + " not in level:
            options[f"{level} (as imported)"] = level
    return options if level in options.values() else options | {level: level}


class EventForms:
    """`then` gets the event's id after a change. An empty id is a new event."""

    def __init__(self, tab: StepTab, id_: str, then: Callable[[str], object]) -> None:
        self._tab, self._id, self._then, self._register = tab, id_, then, tab.study.failures
        self._event = self._register.event(id_) if id_ else None
        self._known = to_fields(self._event) if self._event else {}
        self._methods = self._event.methods if self._event else []

    def menu(self) -> None:
        actions: Actions = {f"SPAR-H: {p}": partial(self.spar_h, p) for p in reversed(PARTS)}
        actions |= {
            "From a network": self.network,
            "Sum of steps": partial(self.worksheet, "steps"),
            "Cited value": self.value,
        }
        for name, method in installed_methods().items():
            if name not in FIRST_METHODS:
                actions[method.title[:1].upper() + method.title[1:]] = partial(self.worksheet, name)
        for own in self._tab.study.methods.own():
            actions[f"{own.title or own.name} (own)"] = partial(self.worksheet, own.key)
        if "spar_h" in self._methods and self._known.get("power") != "low":
            actions["Let a SPAR-H factor follow a node, or vary"] = self.spar_h_varying
        if self._tab.study.networks.names() and "network" not in self._methods:
            actions["The network and findings that its factors follow"] = self.conditions
        if self._event and self._event.network:
            actions["Recordings: use them, or leave them out"] = self.recordings
        actions |= {
            "Scenario, success criteria, staffing, training, place, feasibility": self.qualitative,
            "Task analysis": partial(self.worksheet, "task_analysis"),
            "Timeline": self.timeline,
            "Quotations of interviews, walk-downs and observations": self.quotations,
            "Dependence on an earlier error": self.dependence,
            "Id, description, cues, reports, error factor, method of record": self.general,
        }
        if self._event and self._event.variant:
            variant = part_fields("variant", self._known)
            actions["Variant: its parent and multiplier"] = partial(self._ask, "variant", variant)
        others = (p for p in _REMOVABLE if self._event and self._event.part(p))
        for part in (*self._methods, *others):
            clear = partial(self._register.clear, self._id, part)
            actions[f"Take away the {method_title(part).replace('_a', ' a')}"] = partial(
                self._tab.attempt, clear
            )
        self._tab.menu(f"Change what of {self._id}?", actions)

    def _touched(self, given: dict[str, str]) -> dict[str, str]:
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
        question: str = "",
    ) -> None:
        def preview(values: Values) -> str:
            try:
                event = self._register.edited(self._id, read(values))
            except INPUT_ERRORS as error:
                return f"No HEP yet: {str(error).removeprefix(f'{self._id}: ')}".replace("`", "")
            if method and method not in event.methods:
                return ""
            assessment = by_method(self._register, event, method or event.method)
            lines = [headline(assessment), *cautions(assessment)]
            if values.get("rule") == "skipped" and any("SPAR-H's rule" in s for s in lines):
                lines.append(f"To apply it, change the last field, “{_RULE_LABEL}”.")
            if event.timeline and "window" in values:
                lines.insert(0, str(event.timeline))
            return "\n".join(lines)

        self._tab.ask(
            f"{self._id}: {title}",
            with_grounds(fields),
            lambda values: self._register.set(self._id, **self._touched(read(values))).id,
            self._then,
            slow=True,
            preview=preview,
            question=question,
        )

    def general(self, first: Callable[["EventForms"], object] = menu) -> None:
        """A new event goes on to its `first` part."""
        fields = [
            Field("id", "Id", self._id, "As the PSA names it, such as HPI-XHE-XM-FAB."),
            *part_fields("general", self._known if self._id else {"type": "after"}, _GENERAL),
        ]
        if len(self._methods) > 1:
            record = {"method": method_title(self._known["method"])}
            (field,) = part_fields("general", record, ["method"])
            fields.append(
                replace(field, kind="choice", options=[*map(method_title, self._methods)])
            )

        def submit(values: Values) -> tuple[str, list[str]]:
            given, notes = filled(values), []
            id_ = given.pop("id")
            given, is_renamed = self._touched(given), self._id not in ("", id_)
            summary = f"Rename {self._id} to {id_}"
            with self._tab.study.action(summary) if is_renamed else nullcontext():
                if is_renamed:
                    notes = self._register.rename(self._id, id_)
                elif not self._id:
                    self._register.require_free(id_)
                return self._register.set(id_, **given).id, notes

        def finished(result: tuple[str, list[str]]) -> None:
            id_, notes = result
            self._then(id_)
            if notes:
                self._tab.tell(*notes)
            if not self._id:
                first(EventForms(self._tab, id_, self._then))

        self._tab.ask(self._id or "Add a failure event", fields, submit, finished, slow=True)

    def copy(self) -> None:
        def copy(new: _NewId) -> str:
            return self._register.copy(self._id, new).id

        def derive(new: _NewId, reason: _WhyVariant, multiplier: _Multiplier = 1) -> str:
            return self._register.derive(self._id, new, reason, multiplier).id

        def derived(id_: str) -> None:
            self._then(id_)
            self._tab.tell(f"Press enter to state where {id_} differs from {self._id}.")

        call, title = self._tab.call, f"Add an event from {self._id}"
        actions: Actions = {
            "A variant, which follows it": partial(call, title, derive, derived, slow=True),
            "A copy, which goes its own way": partial(call, title, copy, self._then, slow=True),
        }
        self._tab.menu(title, actions)

    def qualitative(self) -> None:
        self._ask("qualitative analysis", part_fields("qualitative", self._known))

    def timeline(self) -> None:
        fields = [
            replace(field, hint=_FROM_STEPS) if field.key in ("decide", "act") else field
            for field in part_fields("timeline", self._known)
        ]
        self._ask("timeline", fields)

    def quotations(self) -> None:
        if self._tab.study.sources.all():
            self.worksheet("quotations")
        else:
            self._tab.tell("There is nothing to quote yet. Press N to add a source.")

    def worksheet(self, part: str) -> None:
        if is_nested(spelling_of(part).model):
            self._tab.app.push_screen(OutlineScreen(self._tab, self._id, part, self._then))
            return
        others = [name for name in self._methods if name != part]
        fields = part_fields(part, self._known)
        if part == "counts":
            priors = [*others, *fields[0].options, fields[0].value or UNSET]
            fields[0] = replace(fields[0], kind="choice", options=[*dict.fromkeys(priors)])
        if part == "parts":
            fields[0] = replace(fields[0], hint=f"{fields[0].hint} It has: {', '.join(others)}.")
        self._ask(method_title(part), [*fields, *self._of_record(part)], method=part)

    def _of_record(self, part: str) -> list[Field]:
        """It is asked when a method joins others."""
        if not self._methods or part in self._methods:
            return []
        # What rests on the other methods is meant to take their place.
        first = part if part in ("counts", "parts") else self._known["method"]
        titles = [method_title(name) for name in dict.fromkeys([first, *self._methods, part])]
        return [Field("method", "Of record", "", "Whose HEP counts.", "choice", titles)]

    def conditions(self) -> None:
        networks = self._tab.study.networks

        def ask(name: str) -> None:
            scenario, evidence = part_fields("network", self._known, ("scenario", "evidence"))
            cases = replace(scenario, kind="choice", options=(UNSET, *networks.spec(name).cases))
            self._ask(f"on {name}", [cases, evidence], lambda v: filled(v) | {"network": name})

        if len(names := networks.names()) == 1:
            ask(names[0])
        else:
            self._tab.pick("Which network?", names, ask)

    def spar_h_varying(self) -> None:
        actions: Actions = {
            f"{part}: {factor}": partial(self._vary, part, factor)
            for part in reversed(PARTS)
            for factor in FACTORS
            if self._known.get(part) != "no"
        }
        self._tab.menu("Which factor?", actions)

    def _vary(self, part: PartName, factor: str) -> None:
        key = f"{part}_{factor}"
        present: dict[str, Any] = {"node": "", "levels": {}} | read_varying(
            self._known.get(key, "")
        )

        def texts(stated: Varying) -> dict[str, str]:
            if not stated.levels:
                raise hra.HraError(f"Choose its level in the form SPAR-H: {part}.")
            return {key: varying_text(stated.node, stated.levels), f"{key}_reason": stated.reason}

        def preview(stated: Varying) -> str:
            event = self._register.edited(self._id, texts(stated))
            assessment = by_method(self._register, event, "spar_h")
            return "\n".join([headline(assessment), *cautions(assessment)])

        ask_varying(
            self._tab,
            self._id,
            f"The {part}'s {factor}",
            {level: text for text, level in level_options(part, factor).items()},
            Varying(**present, reason=self._known.get(f"{key}_reason", "")),
            lambda stated: self._register.set(self._id, **texts(stated)).id,
            self._then,
            preview,
        )

    def spar_h(self, part: PartName) -> None:
        known, levels, fields = self._known, {}, []
        is_low_power = known.get("power") == "low"
        for factor in FACTORS:
            key = f"{part}_{factor}"
            level = known.get(key, NOMINAL)
            levels[key] = _levels(part, factor, level, is_low_power)
            shown = next(text for text, name in levels[key].items() if name == level)
            label = factor.replace("_", " ").capitalize()
            fields.append(Field(key, label, shown, "", "choice", list(levels[key])))
            fields += part_fields("spar_h", known, [f"{key}_reason"])
        if "window" in known:
            fields[2:2] = part_fields("timeline", known, ["time_reason"])
        uses = {"modelled": known.get(part, "yes"), "not modelled": "no"}
        fields.append(Field(part, "This part is", "", "", "choice", list(uses)))
        if known.get("rule") == "no":
            hint = "SPAR-H's rule for three or more negative factors, in both parts."
            fields.append(Field("rule", _RULE_LABEL, "", hint, "choice", list(_RULES)))

        def read(values: Values) -> dict[str, str]:
            chosen = {key: options[values[key]] for key, options in levels.items()}
            rule = {"rule": _RULES[values["rule"]]} if "rule" in values else {}
            return {**values, **chosen, **rule, part: uses[values[part]]}

        self._ask(f"SPAR-H, {part}", fields, read, "spar_h", _LOW_POWER * is_low_power)

    def value(self) -> None:
        is_final = self._known.get("final") == "yes"
        keys = [key for key in fields_of("value") if is_final or key not in HELD]

        def read(values: Values) -> dict[str, str]:
            # Left as they were, these speak of the old figure.
            untouched = [key for key in HELD if values.get(key) == self._known.get(key)]
            return {key: text for key, text in filled(values).items() if key not in untouched}

        fields = [*part_fields("value", self._known, keys), *self._of_record("value")]
        self._ask("cited value", fields, read, "value")

    def network(self) -> None:
        networks, actions = self._tab.study.networks, Actions()
        for name in (names := networks.names()):
            for node, stated in reversed(networks.spec(name).nodes.items()):
                if stated.kind == "chance":
                    label = f"{node} in {name}" if len(names) > 1 else node
                    actions[label] = partial(self._from_node, name, node)
        self._tab.menu("On which node does the action depend?", actions)

    def _from_node(self, name: str, node: str) -> None:
        networks, known = self._tab.study.networks, self._known
        spec = networks.spec(name)
        if (known.get("network"), known.get("node")) != (name, node):
            known = known | {"fails": "; ".join(f"{state}=" for state in spec.nodes[node].states)}
        keys = ("slice", "fails", "fails_source", "scenario", "evidence")
        slice_, fails, source, scenario, evidence = part_fields("network", known, keys)
        minutes, fields = str(spec.slice_minutes or "").removesuffix(".0"), []
        if spec.nodes[node].dynamic:
            last = (spec.slices or 1) - 1
            fields.append(replace(slice_, hint=f"When the action is due, from 0 to {last}."))
        if spec.slices:
            hint = "It is the network's, for all events."
            fields.append(Field("minutes", "Minutes a slice", minutes, hint))
        scenario = replace(scenario, kind="choice", options=(UNSET, *spec.cases))

        def submit(values: Values) -> str:
            given = self._touched({"slice": "", **filled(values)}) | {"network": name, "node": node}
            with self._tab.study.action(f"Take an HEP for {self._id} from {node} in {name}"):
                if (typed := given.pop("minutes", minutes)) != minutes:
                    networks.save(networks.get(name).set_slices(spec.slices or 1, typed))
                return self._register.set(self._id, **given).id

        fields = with_grounds([*fields, fails, source, scenario, evidence])
        self._tab.ask(f"{self._id}: from {node}", fields, submit, self._then, slow=True)

    def recordings(self) -> None:
        """Each recording that bears on it gets a choice and a reason."""
        if not (self._event and (sheet := self._event.network)):
            self._tab.tell(f"{self._id} takes no HEP from a network.")
            return
        bearing = self._tab.study.networks.get(sheet.network).recordings_for(sheet.scenario)
        if not (names := list(dict.fromkeys([*bearing, *sheet.recordings]))):
            self._tab.tell("No recording is attached to its network. Attach one on tab 5.")
            return
        fields = []
        for number, name in enumerate(names):
            choice = sheet.recordings.get(name)
            word = next(word for word, use in _USES.items() if use == (choice and choice.use))
            hint = "Until you say, the higher figure is of record."
            fields.append(Field(f"use{number}", name, word, hint, "choice", list(_USES)))
            fields.append(Field(f"use{number}_reason", "  reason", choice.reason if choice else ""))

        def read(values: Values) -> dict[str, str]:
            chosen = {
                name: {"use": use, "reason": values[f"use{number}_reason"]}
                for number, name in enumerate(names)
                if (use := _USES[values[f"use{number}"]]) is not None
            }
            return as_texts({"recordings": chosen})

        self._ask("recordings", fields, read, "network")

    def dependence(self) -> None:
        after, *rest = part_fields("dependence", self._known, ("after", *LINK_FIELDS, "position"))
        others = [id_ for id_ in self._register.ids() if id_ != self._id]
        self._ask("dependence", [replace(after, options=others), *rest])
