"""Which ids a new event may not have."""

from collections.abc import Iterable

from hra.base.errors import HraError
from hra.base.names import fold


class TakenIds:
    """A PSA takes a name in either case, so two ids must differ in more than that."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.spellings = {id_.casefold(): id_ for id_ in ids}

    def take(self, id_: str) -> None:
        if twin := self.spellings.get(id_.casefold()):
            raise HraError(f"The register has {twin} already. Spell it so, or choose another id.")
        if not fold(id_) or ">" in id_ or not id_.isprintable():
            raise HraError(f"{id_!r} will not do as an id. Use letters or digits, and no >.")
        self.spellings[id_.casefold()] = id_
