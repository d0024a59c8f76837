"""An analysis as the command, or the plan, that repeats it."""

from collections.abc import Sequence
from typing import Any

from hra.analyses.requests import Request
from hra.base.command_line import command_line
from hra.base.parameters import Parameters
from hra.base.yaml_text import dump_yaml, inline


def command_for(request: Request, study: str, network: str) -> str:
    """Numbers such as the seed are spelt out even where they are the default."""
    values, arguments, options = request.parameters(), list[str](), ["--network", network]
    for parameter in Parameters(type(values)):
        value = getattr(values, parameter.name)
        is_usual_choice = parameter.choices and parameter.text(value) == parameter.text(
            parameter.default
        )
        if parameter.name in request.settings and not is_usual_choice:
            (options if parameter.flags else arguments).extend(parameter.words(value))
    if any(word.startswith("-") for word in arguments):
        return command_line([request.kind, study, *options, "--", *arguments])
    return command_line([request.kind, study, *options[:2], *arguments, *options[2:]])


def plan_for(requests: Sequence[Request], study: str, network: str) -> str:
    analyses: dict[str, Any] = {}
    for number, request in enumerate(requests, 1):
        name = f"{request.kind}-{number}" if request.kind in analyses else request.kind
        entry = request.entry()
        if request.vary:
            entry["vary"] = {input_: list(span or ()) for input_, span in request.vary.items()}
        analyses[name] = {key: inline(value) for key, value in entry.items()}
    return dump_yaml({"model": study, "network": network, "analyses": analyses})
