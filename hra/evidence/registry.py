"""The generators that are installed, the built-in ones among them."""

from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices
from hra.base.parameters import Parameter
from hra.base.plugins import Registry
from hra.evidence.fitted import Fitted, read_fitted
from hra.evidence.protocol import Generator
from hra.evidence.settings import open_settings, settled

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


def list_generators() -> list[dict[str, object]]:
    """A plug-in that does not load is listed with the reason."""
    listed: list[dict[str, object]] = []
    for name in GENERATORS.names():
        try:
            generator = GENERATORS.load(name)
            description, defaults = generator.description, settled(generator, {})
        except HraError as error:
            description, defaults = str(error), {}
        listed.append({"name": name, "description": description, "settings": defaults})
    return listed


def setting_parameters(maker: Maker) -> list[Parameter]:
    return open_settings(*resolved(maker))
