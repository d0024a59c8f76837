"""An analysis as the command, or the plan, that repeats it."""

from collections.abc import Sequence
from typing import Any

from hra.analyses.requests import Request
from hra.base.command_line import command_line
from hra.base.parameters import Parameters
from hra.base.yaml_text import dump_yaml, inline


def command_for(request: Request, study: str, network: str) -> str:
    """Numbers such as the seed are spelt out even where they are the default."""
    parameters = Parameters(request.analysis.Parameters)
    values, arguments, options = parameters.values(request.settings), list[str](), list[str]()
    for parameter in parameters:
        texts = parameter.texts(values.get(parameter.name))
        if texts and not (parameter.choices and texts == parameter.texts(parameter.default)):
            words = options if parameter.flags else arguments
            words += parameter.words(values[parameter.name])
    start = [request.kind, study, "--network", network]
    if any(word.startswith("-") for word in arguments):
        return command_line([*start, *options, "--", *arguments])
    return command_line([*start, *arguments, *options])


def plan_for(requests: Sequence[Request], study: str, network: str) -> str:
    analyses: dict[str, Any] = {}
    for number, request in enumerate(requests, 1):
        name = f"{request.kind}-{number}" if request.kind in analyses else request.kind
        entry = request.entry()
        if request.vary:
            entry["vary"] = {input_: list(span or ()) for input_, span in request.vary.items()}
        analyses[name] = {key: inline(value) for key, value in entry.items()}
    return dump_yaml({"model": study, "network": network, "analyses": analyses})
