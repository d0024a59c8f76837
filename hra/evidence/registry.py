"""The generators that are installed, the built-in ones among them."""

from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices
from hra.base.plugins import Registry
from hra.evidence.fitted import Fitted, read_fitted
from hra.evidence.protocol import Generator

GENERATORS = Registry("hra.generators", "generator", Generator)
Maker = str | PathLike | Fitted | Generator


def resolved(maker: Maker) -> tuple[Generator, Fitted | None]:
    """A generator's name, the file of a fitted one, or either as an object."""
    if isinstance(maker, Generator):
        return maker, None
    if not isinstance(maker, Fitted):
        if maker in (names := GENERATORS.names()):
            return GENERATORS.load(str(maker)), None
        if not Path(maker).exists():
            raise HraError(f"{maker} is no generator and no file. {choices(str(maker), names)}")
        maker = read_fitted(maker)
    return GENERATORS.require(maker.generator, "The fitted generator"), maker
