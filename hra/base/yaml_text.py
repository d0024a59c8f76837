"""YAML in and out."""

import io
import re
import sys
from contextlib import suppress
from itertools import accumulate
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import BaseConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import RoundTripRepresenter

from hra.base.errors import HraError

MAX_YAML_CHARACTERS, MAX_DEPTH, MAX_REPEATED = 50_000_000, 100, 1_000_000
# Characters from which a quicker reader repays loading it.
_LONG = 10_000
_BRACKETS, _QUOTED = re.compile(r"[][{}]"), re.compile(r"""'[^'\n]*'|"[^"\n]*"|#.*""")


class _NullIsEmpty(BaseConstructor):
    def construct_scalar(self, node: Any) -> Any:
        is_null = not node.style and node.value in ("null", "Null", "NULL", "~")
        return "" if is_null else super().construct_scalar(node)


def load_yaml(text: str, origin: str, null_is_empty: bool = False) -> Any:
    """Every scalar stays text, since states are called yes, no, true, 1 and null."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise HraError(
            f"{origin} is over the limit of {MAX_YAML_CHARACTERS // 10**6} MB for YAML. "
            "Use .xdsl or .net."
        )
    if len(text) > _LONG and not null_is_empty:
        from hra.base.plain_yaml import NotPlainError, plain_document

        with suppress(NotPlainError):
            return plain_document(text, MAX_DEPTH)
    try:
        # The parser slows with each bracket that is open, so those are counted first.
        depths = accumulate(
            1 if bracket in "[{" else -1 for bracket in _BRACKETS.findall(_QUOTED.sub("", text))
        )
        if max(depths, default=0) > MAX_DEPTH:
            raise RecursionError
        yaml = YAML(typ="base", pure=True)
        yaml.Constructor = _NullIsEmpty if null_is_empty else BaseConstructor
        document = yaml.load(text)
        size = _size(document, {}, 0)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = re.sub(r" with value .*", "", error.problem or error.context or "", flags=re.S)
        remedy = _remedy(problem, text)
        raise HraError(f"{origin}, line {mark.line + 1}: {problem}. {remedy}") from None
    except RecursionError:
        raise HraError(
            f"{origin} nests more than {MAX_DEPTH} deep, or holds itself. Flatten it."
        ) from None
    except (YAMLError, TypeError, AssertionError, ValueError, OverflowError) as error:
        raise HraError(f"{origin} cannot be read as YAML: {str(error).splitlines()[0]}.") from None
    if size > len(text) + MAX_REPEATED:
        raise HraError(
            f"{origin}: its aliases repeat over {MAX_REPEATED:,} values. Write them out."
        )
    return document


def _remedy(problem: str, text: str) -> str:
    if "'\\t'" in problem:
        return "Indent with spaces, not tabs."
    if "escape" in problem:
        return "Put a text with backslashes, such as a Windows path, in single quotes."
    if "\xa0" in text:
        return "Replace its no-break spaces by plain ones, and check the keys there."
    return "Check the keys, indentation and brackets there."


def _size(value: object, known: dict[int, int], depth: int) -> int:
    """How many values it has once its aliases are written out."""
    if not isinstance(value, dict | list | tuple):
        return 1
    if depth > MAX_DEPTH:
        raise RecursionError
    if id(value) not in known:
        items = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(item, known, depth + 1) for item in items)
    return known[id(value)]


class _Representer(RoundTripRepresenter):
    """Quotes the texts that ruamel writes in a style which it cannot read back."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        style = '"' if re.search(r"^[:?]|[\x85\u2028\u2029]", value) else style
        return super().represent_scalar(tag, value, style, anchor)


def dump_yaml(document: dict[str, Any]) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.Representer = _Representer
    # Where ruamel folds a long text, it can read back with a space more or less.
    yaml.width = sys.maxsize
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, stream)
    return stream.getvalue()


def inline(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return value
    flow = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
    flow.fa.set_flow_style()
    return flow
