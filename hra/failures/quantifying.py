"""Works out an event's methods. One may rest on another, and any may follow a network."""

from contextlib import suppress
from functools import partial

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import fold, listing
from hra.failures.events import FIRST_METHODS, FailureEvent
from hra.methods.derivation import Derivation
from hra.methods.from_network import remark_on
from hra.methods.inference import NetworkResult
from hra.methods.mixture import Mixture, mixed, varying_in
from hra.methods.network_use import NetworkUse
from hra.methods.protocol import Context, Lookup
from hra.methods.registry import is_plugin, method_title, require_method


def methods_under(event: FailureEvent, name: str | None) -> list[str]:
    """That method, and all that it rests on."""
    under = [name] if name else []
    if name in FIRST_METHODS:
        return under
    for each in under:
        # The assessment says why a worksheet cannot be read.
        with suppress(HraError):
            under += (other for other in _rests_on(event, each) if other not in under)
    return under


def _rests_on(event: FailureEvent, name: str) -> list[str]:
    if name in FIRST_METHODS:
        return []
    return [_meant(event, other) for other in require_method(name).rests_on(event.part(name))]


def _meant(event: FailureEvent, text: str) -> str:
    for name in event.methods:
        if fold(text) in (fold(name), fold(method_title(name))):
            return name
    raise HraError(
        f"It has no worksheet for {text}. Fill that in, or choose: {listing(event.methods)}."
    )


class Quantified:
    """`figures` are the methods' own, and `problems` say why a method gives none.

    `answers` are those of the network, for each method that asks it itself.
    """

    def __init__(self, event: FailureEvent, study: Lookup) -> None:
        self._event, self._study = event, study
        self.names, self.in_use = event.methods, methods_under(event, event.method)
        self.figures: dict[str, Derivation] = {}
        self.contexts: dict[str, Context] = {}
        self.mixtures: dict[str, Mixture] = {}
        self.answers: dict[str, NetworkResult] = {}
        self.problems: dict[str, str] = {}
        for name in self.names:
            self._settle(name, ())
        for name, context in self.contexts.items() if self.answers else ():
            under = self.in_use if name == event.method else [] if context.is_of_record else [name]
            if answers := [self.answers[each] for each in under if each in self.answers]:
                remark_on(answers, context)

    def _settle(self, name: str, waiting: tuple[str, ...]) -> None:
        if name in self.figures or name in self.problems:
            return
        try:
            self._quantify(name, (*waiting, name))
        except INPUT_ERRORS as error:
            self.problems[name] = str(error)
        except Exception as error:
            # A plug-in's bug must not take the other events with it.
            if not is_plugin(name):
                raise
            self.problems[name] = f"The plug-in {name} cannot work the worksheet out: {error!r}."

    def _other(self, waiting: tuple[str, ...], text: str) -> Derivation:
        if (name := _meant(self._event, text)) in waiting:
            raise HraError(f"{method_title(name)} would rest on itself. Name another method.")
        if name == "value" and self._event.value and self._event.value.final:
            raise HraError(
                "A final value holds its time and dependence, so nothing can rest on it."
            )
        self._settle(name, waiting)
        if name in self.problems:
            raise HraError(f"It rests on {method_title(name)}: {self.problems[name]}")
        return self.figures[name]

    def _quantify(self, name: str, waiting: tuple[str, ...]) -> None:
        event, other = self._event, partial(self._other, waiting)
        method, sheet = require_method(name), event.part(name)
        under = _rests_on(event, name)
        for each in under:
            other(each)
        if counts := event.timeline and event.timeline.counts:
            is_factor = counts == "factor"
        elif under:
            is_factor = all(self.contexts[each].time_is_factor for each in under)
        else:
            is_factor = method.holds_time(sheet, self._study)
        is_inner = name in self.in_use[1:]
        context = Context(
            self._study,
            other,
            event.timeline,
            is_factor,
            name in self.in_use,
            event.as_imported,
            None if is_inner and name == "counts" else event.error_factor,
        )
        if varying := varying_in(method, sheet):
            self.mixtures[name] = mixture = mixed(method, sheet, varying, context, self._conditions)
            figure, answer = mixture.derivation, mixture.answer
        else:
            figure = method.quantify(sheet, context)
            answer = self._study.answer(sheet, None) if name == "network" else None
        self.figures[name], self.contexts[name] = figure, context
        if answer:
            self.answers[name] = answer

    def _conditions(self) -> NetworkUse:
        use = self._event.network
        return use.conditions if use else NetworkUse(network=self._study.network(None).name)
