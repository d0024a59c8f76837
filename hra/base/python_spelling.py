"""A message as a Python user needs it: with keywords and calls for its options and commands.

A refusal proposes whole options, as `--skip-rows 2,3`, since the command line and the workbench
act on them (`remedies.py`). This is the way back from them to the parameters.
"""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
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
    r"hra network trace": "hra.trace_entry()",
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
_IN_A_ROW = re.compile(rf"(?<![^ (\n]){OPTION.pattern}(?: {OPTION.pattern})*")
# As a value that starts with a minus is typed.
_JOINED = re.compile(r"(?<= )(--[a-z][a-z-]*)=(?=-\d)")
_CLAUSE_END = re.compile(r"$|[.,;:)]|\s(?:--|(?:or|and|if|to|for)\b)")
# The classes that an argument is passed in, and its text.
_Spelt = tuple[tuple[str, ...], str]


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

    return _IN_A_ROW.sub(lambda run: _respelt(run, keywords), _JOINED.sub(r"\1 ", message))


def _respelt(run: re.Match[str], keywords: Mapping[str, _Keyword]) -> str:
    """Options that follow each other are one proposal, in which each keyword may stand once."""
    values: dict[str, list[str]] = {}
    known: dict[str, _Keyword | None] = {}
    prose = ""
    for option in OPTION.finditer(run.string, *run.span()):
        flag, value = option.groups()
        # A command may call `text_column` --text, and `skip_sheets` --skip-sheet.
        keyword = keywords.get(flag) or keywords.get(f"{flag}-column") or keywords.get(f"{flag}s")
        is_switch = bool(keyword and keyword.parameter.type is bool)
        is_prose = value and value.isalpha() and value.islower()
        if is_switch or (is_prose and not _CLAUSE_END.match(option.string, option.end())):
            value, prose = None, option[0].removeprefix(flag)
        known[flag] = keyword
        values.setdefault(flag, []).extend(["".join(shlex.split(value))] if value else [])
    return _arguments([_spelt(flag, values[flag], known[flag]) for flag in known]) + prose


def _keywords(parameters: Iterable[Parameter], holders: tuple[str, ...] = ()) -> Iterator[_Keyword]:
    for parameter in parameters:
        if parameter.group is None:
            yield _Keyword(parameter, holders)
        elif (name := parameter.group.__name__) in ("Layout", "Reading", "Slicing", "Design"):
            yield from _keywords(declared_parameters(parameter.group), (*holders, name))


def _arguments(spelt: Sequence[_Spelt]) -> str:
    """Those of one class, such as a layout, are passed in one instance of it."""
    parts: dict[str, None] = {}
    for holders, text in spelt:
        if holders:
            inner = _arguments([(h[1:], t) for h, t in spelt if h[:1] == holders[:1]])
            text = f"{holders[0].lower()}=hra.{holders[0]}({inner})"
        parts[text] = None
    return ", ".join(parts)


def _spelt(flag: str, texts: Sequence[str], keyword: _Keyword | None) -> _Spelt:
    if keyword is None:
        name = _KEYWORDS.get(flag, flag[2:].replace("-", "_"))
        return (), f"`{name}` {', '.join(texts)}".strip()
    parameter, holder = keyword.parameter, "".join(keyword.holders[-1:])
    if parameter.type is bool:
        is_on = not flag.startswith("--no-") and f"/{flag}" not in parameter.flags[0]
        return keyword.holders, f"{parameter.name}={is_on}"
    if not texts:
        return (), f"`{parameter.name}`" + (f" of hra.{holder}" if holder else "")
    return keyword.holders, f"{parameter.name}={_literal(parameter, texts, holder)}"


def _literal(parameter: Parameter, texts: Sequence[str], holder: str) -> str:
    """A layout takes its parts as they are typed."""
    if holder == "Layout":
        return repr(texts[0] if len(texts) == 1 else texts)
    if parameter.is_mapping or parameter.name == "settings":
        return repr(dict(text.partition("=")[::2] for text in texts))
    if not parameter.many:
        items = texts[-1:]
    elif parameter.is_marked and not parameter.ask.commas:
        # Its option is repeated, so a comma is part of an item.
        items = texts
    else:
        items = [item.strip() for text in texts for item in text.split(",")]
    try:
        read = [str(i) if isinstance(i, Path) else i for i in parameter.items(items)]
        return repr(parameter.value(read if parameter.many else read[0]))
    except HraError:
        # It stands for what only the user knows. In quotes, a number would be refused as text.
        stated = ", ".join(items if parameter.type in (int, float) else map(repr, items))
        return f"[{stated}]" if parameter.many else stated
