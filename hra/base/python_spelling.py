"""A message as a Python user needs it: with keywords and calls for its options and commands.

A refusal proposes whole options, as `--skip-rows 2,3`, since the command line and the workbench
act on them (`remedies.py`). This is the way back from them to the parameters.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.parameters import Parameter, declared_parameters
from hra.base.remedies import OPTION

# Each is replaced in turn, so a longer one stands before its beginning.
_COMMANDS = {
    r"--replace \(in Python, replace=True\)": "--replace",
    r"hra analyse and": "study.analyses.record() and",
    r"hra check\b": "hra.check_study(study)",
    r"hra elicit open": "study.elicitation.open()",
    r"hra evidence list": "hra.list_generators()",
    r"hra evidence train, and apply the file that it writes": "hra.train(), and apply its result",
    r"hra evidence train": "hra.train()",
    r"hra failures combinations lists all, with --top \d+": "study.psa.queue() lists all",
    r"hra failures combinations": "study.psa.queue()",
    r"hra failures initiators": "study.psa.set_initiators()",
    r"hra failures recordings": "study.failures.choose_recordings()",
    r"hra history": "study.history()",
    r"hra init NAME\.hra --taxonomy": "hra.create_study(path, taxonomy=...)",
    r"hra init .*": "hra.create_study(path)",
    r"hra inputs varies": "input_sensitivity() varies",
    r"hra inputs": "network.inputs.names()",
    r"hra judgments new": "study.judgments.start()",
    r"hra methods (values|verify)": r"study.methods.\1()",
    r"hra network import STUDY --template ([\w-]+)": r'study.networks.import_template("\1")',
    r"hra network slices --minutes": "network.set_slices()",
    r'hra network uncertainty MODEL (\S+) --table (".*")': r'set_uncertainty("\1", {"table": \2})',
    r"hra network uncertainty": "network.set_uncertainty()",
    r"hra priors --set (\w+)": r'study.priors.set("\1")',
    r"hra reports list": "study.reports.all()",
    r"hra scenarios": "network.compare()",
    r"hra structure build": "study.structure.build()",
    r"(?:On the command line: )?hra structure name": "study.structure.name_factors()",
    r"hra support run": "hra.write_log()",
    r"hra support train": "hra.train_support()",
    r"hra team (convene|settle)": r"study.team.\1()",
    r"--policy limited, or decide --limited-memory": 'the policy "limited"',
    r"--do NODE=STATE, or NODE=do\(STATE\)": "{NODE: hra.do(STATE)}",
    r"(?:-e or )?--no-evidence": "evidence=[]",
}
# For an option of another call than the one that refused.
_KEYWORDS = {"--set": "settings", "--value-of": "nodes"}
_BETWEEN = re.compile(rf"({OPTION.pattern}) (?=--[a-z])")
_CLAUSE_END = re.compile(r"$|[.,;:)]|\s(?:--|(?:or|and|if|to|for)\b)")


class _Keyword(NamedTuple):
    """`holders` are the classes that it is passed in, from the outermost."""

    parameter: Parameter
    holders: tuple[str, ...]


def in_python(message: str, parameters: Iterable[Parameter] = ()) -> str:
    """`parameters` are those of the call that the message answers."""
    for command, call in _COMMANDS.items():
        message = re.sub(command, call, message)
    # SCRAM has options of its own.
    if "--" not in message or "Run SCRAM with" in message:
        return message
    keywords: dict[str, _Keyword] = {}
    # The call's own come before those of its layout.
    for keyword in sorted(_keywords(parameters), key=lambda keyword: len(keyword.holders)):
        for flag in "/".join(keyword.parameter.flags).split("/"):
            keywords.setdefault(flag, keyword)

    def respelt(option: re.Match[str]) -> str:
        flag, value = option.groups()
        if option.string[: option.start()][-1:].strip(" (\n"):
            return option[0]
        # A command may call `text_column` --text, and `skip_sheets` --skip-sheet.
        keyword = keywords.get(flag) or keywords.get(f"{flag}-column") or keywords.get(f"{flag}s")
        is_switch = bool(keyword and keyword.parameter.type is bool)
        is_prose = value and value.isalpha() and value.islower()
        if is_switch or (is_prose and not _CLAUSE_END.match(option.string, option.end())):
            return _spelt(flag, None, keyword) + option[0].removeprefix(flag)
        return _spelt(flag, value and "".join(shlex.split(value)), keyword)

    spelt = OPTION.sub(respelt, _BETWEEN.sub(r"\1, ", message))
    # Options that follow each other go into one layout.
    while (joined := re.sub(r"(Layout\([^()]*)\), layout=hra\.Layout\(", r"\1, ", spelt)) != spelt:
        spelt = joined
    return spelt


def _keywords(parameters: Iterable[Parameter], holders: tuple[str, ...] = ()) -> Iterator[_Keyword]:
    for parameter in parameters:
        if parameter.group is None:
            yield _Keyword(parameter, holders)
        elif (name := parameter.group.__name__) in ("Layout", "Reading", "Slicing", "Design"):
            yield from _keywords(declared_parameters(parameter.group), (*holders, name))


def _spelt(flag: str, value: str | None, keyword: _Keyword | None) -> str:
    if keyword is None:
        name = _KEYWORDS.get(flag, flag[2:].replace("-", "_"))
        return f"`{name}` {value}" if value else f"`{name}`"
    parameter, holder = keyword.parameter, "".join(keyword.holders[-1:])
    if parameter.type is bool:
        is_on = not flag.startswith("--no-") and f"/{flag}" not in parameter.flags[0]
        stated = f"{parameter.name}={is_on}"
    elif value is None:
        return f"`{parameter.name}`" + (f" of hra.{holder}" if holder else "")
    else:
        stated = f"{parameter.name}={_value(parameter, value, holder)!r}"
    for name in reversed(keyword.holders):
        stated = f"{name.lower()}=hra.{name}({stated})"
    return stated


def _value(parameter: Parameter, text: str, holder: str) -> object:
    """A layout takes its parts as they are typed."""
    if holder == "Layout":
        return text
    if parameter.is_mapping or parameter.name == "settings":
        name, _, value = text.partition("=")
        return {name: value}
    try:
        return parameter.read(text)
    except HraError:
        # It stands for what only the user knows.
        return [text] if parameter.many else text
