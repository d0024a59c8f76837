"""The forms for training a generator, and for what it then does with data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import hra.evidence
import hra.learning
from hra.base import Ask, Parameters, listing
from hra.failures import move_sentence
from tui.screens.fields import Field, Values, field_of, fields_of
from tui.screens.step_tab import StepTab

Result = TypeVar("Result")

_GoTo = Callable[[str], object]
_NAME = Field("name", "Name", hint="In the study. It may stay empty.")
_SPEED = Field("speed", "Replay at", hint="Times real time, as 20. Empty follows a growing file.")


def telling_moves(study: hra.Study, change: Callable[[], Result]) -> tuple[Result, list[str]]:
    """The result of a change of the evidence, and sentences on what that did to the HEPs."""
    moves = study.failures.moves_from_now()
    result = change()
    sentences = [move_sentence(moves())] if study.failures.ids() else []
    if ids := listing(study.failures.undecided(), 3):
        sentences.append(f"The higher HEP counts for {ids} until you choose, with space on tab 7.")
    return result, sentences


class EvidenceForms:
    """`trained` and `attached` get the name of what was made."""

    def __init__(self, tab: StepTab, trained: _GoTo, attached: _GoTo) -> None:
        self._tab, self._evidence = tab, tab.study.evidence
        self._trained, self._attached = trained, attached

    def _choose(self, verb: str, then: Callable[[str], object], to_apply: bool = True) -> None:
        """To apply, there are the study's generators, and those that can judge untrained."""

        def offer(listed: list[dict[str, Any]]) -> None:
            names = {f"{name} (fitted)": name for name in self._evidence.names() if to_apply}
            for generator in listed:
                if not to_apply or "bound" in generator["settings"]:
                    names[f"{generator['name']}: {generator['description']}"] = generator["name"]
            self._tab.pick(
                f"{verb} which generator?",
                list(names),
                lambda line: self._tab.attempt(partial(then, names[line])),
            )

        self._tab.wait("Finding the generators", lambda _: hra.list_generators(), offer)

    def _ask(
        self,
        verb: str,
        maker: str,
        function: Callable[..., Any],
        then: Callable[[Any], object],
        *,
        without: Sequence[str] = (),
        filled: Mapping[str, object] = {},
        more: Sequence[Field] = (),
        run: Callable[[Callable[[], Any], Values], Any] = lambda call, _: call(),
        live: bool = True,
    ) -> None:
        """A field for each parameter of the function, and for each setting of the generator.

        `run` makes the call, and reads the `more` fields.
        """
        parameters = Parameters(function, ("reason", *without))
        settings = hra.evidence.setting_parameters(self._evidence.maker(maker))
        every = self._tab.network.nodes if any(p.name == "node" for p in parameters) else {}
        nodes = [name for name, node in every.items() if node.kind == "chance"]
        likely = {"node": next((node for node in nodes if node in maker.split("-")), "")}
        fields = fields_of(parameters, {**likely, **filled}, {"node": nodes})
        place = [field.key for field in fields].index("settings")
        # A setting may be named as a parameter is.
        of_settings = [replace(field_of(s), key=f"set {s.name}") for s in settings]
        fields[place : place + 1] = [*of_settings, *more]
        # How the data is read seldom has to be said, so it comes last.
        seldom = {parameter.name for parameter in Parameters(hra.Reading)}
        fields.sort(key=lambda field: field.key in seldom)

        def submit(values: Values) -> object:
            # Not every default of a plug-in comes back from its text.
            changed = (field.key for field in of_settings if values[field.key] != field.value)
            chosen = {"settings": {key.removeprefix("set "): values[key] for key in changed}}
            given = values.read(parameters) | chosen
            return run(partial(parameters.call, given, progress=values.progress), values)

        reader = "recording" if verb == "Attach" else "table"
        self._tab.ask(f"{verb} {maker}", fields, submit, then, slow=True, reader=reader, live=live)

    def train(self) -> None:
        def keep(train: Callable[[], hra.Fitted], values: Values) -> str:
            return self._evidence.add(train(), values.optional("name"))

        def ask(generator: str) -> None:
            train = partial(hra.train, generator)
            self._ask("Train", generator, train, self._trained, more=[_NAME], run=keep, live=False)

        self._choose("Train", ask, to_apply=False)

    def attach(self) -> None:
        network = self._tab.network.name

        def attach(call: Callable[[], str], _: Values) -> tuple[str, list[str]]:
            return telling_moves(self._tab.study, call)

        def done(attached: tuple[str, list[str]]) -> None:
            self._attached(attached[0])
            self._tab.tell(*attached[1])

        def ask(maker: str) -> None:
            method = partial(self._evidence.attach, maker, network=network)
            self._ask("Attach", maker, method, done, run=attach)

        self._choose("Attach", ask)

    def transition(self) -> None:
        def show(learning: hra.Learning) -> None:
            self._tab.page("The transition", hra.learning.learned_blocks(learning))

        verb, network = "Estimate a transition by", self._tab.network.name

        def ask(maker: str) -> None:
            estimate = partial(self._evidence.estimate_transition, maker, network=network)
            self._ask(verb, maker, estimate, show)

        self._choose(verb, ask)

    def watch(self) -> None:
        from tui.screens.watch import WatchScreen

        network = self._tab.network.name

        def start(make: Callable[[], hra.Watch], values: Values) -> Callable[[], WatchScreen]:
            watch = make()
            if (speed := values.number("speed")) is None:
                watch.poll()
                return partial(WatchScreen, watch, watch.follow)
            watch.load()
            return partial(WatchScreen, watch, partial(watch.replay, speed))

        def ask(maker: str) -> None:
            arguments = self._evidence.watched(maker, network)
            filled = {key: arguments.pop(key) for key in ("target", "scenario")}
            self._ask(
                "Watch by",
                maker,
                partial(hra.Watch, **arguments),
                lambda screen: self._tab.app.push_screen(screen()),
                without=["count"],
                filled=filled,
                more=[_SPEED],
                run=start,
                live=False,
            )

        self._choose("Watch by", ask)

    def import_fitted(self) -> None:
        def add(file: Annotated[Path, Ask(help="From hra evidence train.")], name: str = "") -> str:
            return self._evidence.add(hra.read_fitted(file), name)

        self._tab.call("Import a fitted generator", add, self._trained, "fitted", True, slow=True)

    def export(self, name: str, is_fitted: bool) -> None:
        def write(output: Path) -> str:
            if is_fitted:
                self._evidence.fitted(name).write(output)
            else:
                stated = self._evidence.stated(self._tab.workspace.network)[name]
                stated.generated.write(output, stated.node, stated.pairs, network=self._tab.network)
            return f"Wrote {output}."

        usual = {"output": "fitted.json" if is_fitted else "evidence.csv"}
        self._tab.call(f"Write {name}", write, self._tab.tell, values=usual, slow=True)
