"""The study, as a method may read it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from hra.base.errors import HraError
from hra.base.names import choices
from hra.methods.definition import Definition, own_name
from hra.methods.inference import NetworkResult
from hra.methods.kinds import CORRECTION, DEFINITION
from hra.methods.network_use import NetworkUse
from hra.methods.outcome import Outcome
from hra.methods.protocol import Lookup
from hra.network.network import Network
from hra.store.store import Store
from hra.weights.judgment import Judgment
from hra.weights.kinds import COMPARISONS, JUDGMENT

Answer = Callable[[NetworkUse, Outcome | None], NetworkResult]
Value = TypeVar("Value")


def _once(read: Callable[[str], Value]) -> Callable[[str], Value]:
    """Every event has its own, and `functools.cache` takes ten times as long to make."""
    known: dict[str, Value] = {}
    return lambda name: known[name] if name in known else known.setdefault(name, read(name))


def lookup_of(store: Store, network: Callable[[str | None], Network], answer: Answer) -> Lookup:
    """For one computation, in which it reads each thing once."""

    def judgment(name: str) -> Judgment:
        if not (stored := store.read(JUDGMENT, name)).panel:
            with store.unrecorded():
                known = choices(name, made) if (made := store.scopes(COMPARISONS)) else ""
            raise HraError(
                f"The judgment {name} has no answers. {known} "
                "Start one with n on the Judgments tab, or with: hra judgments new"
            )
        return stored

    return Lookup(
        network=network,
        answer=answer,
        judgment=_once(judgment),
        judgments=lambda: list(store.scopes(COMPARISONS)),
        definition=_once(partial(definition_in, store)),
        definitions=lambda: list(store.all(DEFINITION).values()),
        value_check=_once(partial(store.read, CORRECTION)),
    )


def definition_in(store: Store, name: str) -> Definition:
    return store.named(DEFINITION, own_name(name), "method of the study's own called")
