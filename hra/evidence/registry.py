"""The generators that are installed, the built-in ones among them."""

import inspect
from functools import cache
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


_read_once = cache(read_fitted)


def shipped_with(generator: Generator) -> Fitted | None:
    module = Path(inspect.getfile(type(generator))) if generator.shipped else None
    return _read_once(module.with_name(generator.shipped)) if module else None


def find_shipped(name: str, sha256: str | None) -> Fitted | None:
    """The one with that hash, if that generator comes with it."""
    known = shipped_with(GENERATORS.load(name)) if sha256 and name in GENERATORS.names() else None
    return known if known and known.sha256 == sha256 else None


def shipped_or_read(path: PathLike) -> Fitted:
    """A generator's name stands for the model that it comes with."""
    is_name = str(path) in GENERATORS.names() and not Path(path).exists()
    return (shipped_with(GENERATORS.load(str(path))) if is_name else None) or read_fitted(path)
