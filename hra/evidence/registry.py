"""Generators by name, from the entry points that the built-in ones use too; and their settings."""

from collections.abc import Mapping
from importlib.metadata import entry_points

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.numbers import to_number
from hra.evidence.protocol import Generator, Settings

GROUP = "hra.generators"
_LARGEST_SETTING = 1_000_000


def generator_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def find_generator(name: str) -> Generator:
    found = {each.value: each for each in entry_points(group=GROUP, name=name)}
    if not found:
        raise HraError(f"There is no generator {name}. {choices(name, generator_names())}")
    if len(found) > 1:
        raise HraError(f"{listing(found)} all claim to be the generator {name}. Uninstall one.")
    (entry,) = found.values()
    try:
        generator = entry.load()()
    except Exception as error:
        raise HraError(f"The plug-in {name} does not load: {error!r}.") from None
    if not isinstance(generator, Generator) or getattr(generator, "name", None) != name:
        raise HraError(f"The plug-in {entry.value} must be a hra.Generator whose name is {name}.")
    return generator


def list_generators() -> list[dict[str, object]]:
    """A plug-in that does not load is listed with the reason."""
    listed: list[dict[str, object]] = []
    for name in generator_names():
        try:
            each = find_generator(name)
            listed.append(
                {"name": name, "description": each.description, "settings": each.defaults}
            )
        except HraError as error:
            listed.append({"name": name, "description": str(error), "settings": {}})
    return listed


def settled(generator: Generator, given: Mapping[str, object]) -> Settings:
    """Each takes the type of its default. A default below 1 makes it a share."""
    settings = dict(generator.defaults)
    for key, value in given.items():
        if (name := key.strip().replace("-", "_")) not in settings:
            raise HraError(
                f"{generator.name} has no setting {key}. It has: {listing(settings) or 'none'}."
            )
        default, text = generator.defaults[name], str(value).strip()
        if isinstance(default, str):
            settings[name] = ", ".join(map(str, value)) if isinstance(value, list | tuple) else text
            continue
        number, is_share = to_number(text), 0 < default < 1
        if number is None or not (0 <= number < 1 if is_share else 0 < number <= _LARGEST_SETTING):
            limits = "from 0 to below 1" if is_share else f"above 0, up to {_LARGEST_SETTING:,}"
            raise HraError(f"The setting {name} takes a number {limits}, not {text}.")
        if isinstance(default, int) and not number.is_integer():
            raise HraError(f"The setting {name} takes a whole number, not {text}.")
        settings[name] = type(default)(number)
    return settings
