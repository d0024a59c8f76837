"""An analysis as the command, or the plan, that repeats it."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from sys import platform
from typing import Any

from hra.analyses.requests import Request
from hra.base.yaml_text import dump_yaml, inline
from hra.ratings.kinds import FactorSettings

_PLAIN = ("target", "before", "points", "samples", "seed", "slices")
_NODE_OPTIONS = {"infer": "--target", "improve": "--factor", "information": "--value-of"}


def _command(words: Sequence[str]) -> str:
    if platform == "win32":
        # cmd takes a single quote for a letter. Double ones serve it and PowerShell.
        doubled = (each.replace('"', '""') for each in words)
        return " ".join(["hra", *(e if re.fullmatch(r"[\w.-]+", e) else f'"{e}"' for e in doubled)])
    return shlex.join(["hra", *words])


def _findings(evidence: Mapping[str, str | Sequence[float]]) -> Iterator[str]:
    for node, value in evidence.items():
        yield f"{node}={value if isinstance(value, str) else ','.join(map(repr, value))}"


def _options(request: Request) -> Iterator[str]:
    is_decision = request.kind in ("decide", "information")
    for key in (key for key in _PLAIN if key in request.settings):
        yield from (f"--{key}", str(request.settings[key]))
    for finding in _findings(request.evidence or {}):
        yield from ("-e", finding)
    for node in request.nodes or ():
        yield from (_NODE_OPTIONS[request.kind], node) if request.kind != "joint" else (node,)
    for name, values in (request.vary or {}).items():
        yield from ("--vary", f"{name}={':'.join(map(repr, values))}" if values else name)
    for name, evidence in (request.scenarios or {}).items():
        yield from ("--scenario", f"{name}: {'; '.join(_findings(evidence))}")
    if request.mode == "filter":
        yield from ("--mode", request.mode)
    if request.policy not in (None, "saved") and not is_decision:
        yield from ("--policy", str(request.policy))
    flags = {
        "--intervene": request.intervene,
        "--limited-memory": is_decision and request.policy == "limited",
        "--information": request.kind == "information" and not request.nodes,
    }
    yield from (flag for flag, is_set in flags.items() if is_set)


def command_for(request: Request, study: str, network: str) -> str:
    command = "decide" if request.kind == "information" else request.kind
    return _command([command, study, "--network", network, *_options(request)])


def factor_command(settings: FactorSettings, study: str) -> str:
    """A table is named by its file, which the command then needs."""
    file, _, sheet = (settings.table or study).partition(", sheet ")
    options = {
        "--sheet": sheet,
        "--rater": settings.rater,
        "--columns": ",".join(settings.columns or ()),
        "--factors": settings.factors,
        "--coding": settings.coding,
        **{f"--{key}": value for key, value in vars(settings.method).items()},
        "--seed": str(settings.seed),
    }
    given = (str(word) for pair in options.items() if pair[1] for word in pair)
    return _command(["factor", file, *given])


def plan_for(requests: Sequence[Request], study: str, network: str) -> str:
    analyses: dict[str, Any] = {}
    for number, request in enumerate(requests, 1):
        name = request.kind if request.kind not in analyses else f"{request.kind}-{number}"
        fields = request.model_dump(mode="json", exclude_none=True)
        if "vary" in fields:
            fields["vary"] = {
                key: list(values or ()) for key, values in (request.vary or {}).items()
            }
        analyses[name] = {key: inline(value) for key, value in fields.items()}
    return dump_yaml({"model": study, "network": network, "analyses": analyses})
