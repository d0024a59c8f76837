"""Requests as they are typed into a form or on the command line."""

import re
from collections.abc import Iterable

from hra.base.errors import HraError, naming
from hra.model.findings import Names


def read_vary(texts: Iterable[str]) -> dict[str, tuple[str, ...] | None]:
    """Each is NAME, NAME=LOW:HIGH, or NAME=A:B:C with the values themselves."""
    vary: dict[str, tuple[str, ...] | None] = {}
    for text in filter(str.strip, texts):
        name, _, values = (each.strip() for each in text.rpartition("="))
        parts = tuple(re.split(r"\s*:\s*|\s+to\s+", values)) if name else ()
        name = name or values
        if name in vary:
            raise HraError(f"{name} is varied twice. Name it once.")
        vary[name] = parts or None
    return vary


def read_scenarios(
    names: Names, texts: Iterable[str]
) -> dict[str, dict[str, str | tuple[float, ...]]]:
    """Each is `NAME: NODE=STATE; NODE=STATE`."""
    scenarios = {}
    for text in texts:
        name, _, findings = (each.strip() for each in text.partition(":"))
        if not name or "=" in name or name in scenarios:
            raise HraError(
                f'{text} needs a name of its own, as "tired: stress@0=poor; training=poor".'
            )
        with naming(f"Scenario {name}"):
            parts = [each.strip() for each in findings.split(";") if each.strip()]
            scenarios[name] = names.stated(names.findings(parts))
    return scenarios
