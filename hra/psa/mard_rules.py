"""Reads SAPHIRE's post-processing rules."""

import re
from typing import Any, NamedTuple

from hra.base.errors import naming
from hra.base.names import fold, listing
from hra.base.validation import validated
from hra.failures.psa_lines import Substitution
from hra.psa.carried import OUR_ENDING, Carried, read_carried

CARRYING = "| hra: "
_KEYWORD = re.compile(r"(?i)(?<![\w-])(if|elsei?f|elsif|else|endif)(?![\w-])")
_THEN = re.compile(r"(?i)(?<![\w-])then(?![\w-])")


class RuleFile(NamedTuple):
    """`unread` names each other rule, and `swapped` the events in those that change a cut set."""

    rules: tuple[Substitution, ...]
    unread: tuple[str, ...]
    swapped: tuple[str, ...]
    carried: Carried | None


def read_rules(text: str, file: str) -> RuleFile:
    """Those that swap some events of a plain combination for one other."""
    text = re.sub(r"\r\n?", "\n", text)
    carried = read_carried(re.findall(rf"(?m)^\s*{re.escape(CARRYING)}(.*)", text), file)
    plain = re.sub(r"\|.*", "", text)
    rules, unread, swapped, chain = [], [], dict[str, None](), 0
    macros = {name.upper() for name in re.findall(r"([\w-]+)\s*=[^;=]*;", plain)}
    # For each open if: whether all its branches so far were read. A later one needs them all.
    is_whole: list[bool] = []
    opening, *parts = _KEYWORD.split(plain)
    line = 1 + opening.count("\n")
    for word, clause in zip(parts[::2], parts[1::2], strict=True):
        start, line = line, line + clause.count("\n")
        if word.lower() == "endif":
            is_whole = is_whole[:-1]
            continue
        if word.lower() == "if":
            chain, is_whole = chain + 1, [*is_whole, True]
        condition, *body = _THEN.split(clause, maxsplit=1)
        stated = _substitution(condition, "".join(body), macros) if is_whole == [True] else None
        is_ours = bool(stated and carried and OUR_ENDING.search(stated["added"]))
        if stated and (len(stated["events"]) > 1 or is_ours):
            with naming(f"{file}, line {start}"):
                rules.append(validated(Substitution, stated | {"chain": chain, "is_ours": is_ours}))
            continue
        is_whole = [*is_whole[:-1], False]
        unread.append(f"line {start}, {listing([' '.join([word, *condition.split()])], width=50)}")
        if re.search(r"(?i)(add|delete)event", clause):
            swapped |= dict.fromkeys(re.findall(r"[\w-]+", clause.upper()))
    return RuleFile(tuple(rules), tuple(unread), tuple(swapped), carried)


def _substitution(condition: str, body: str, macros: set[str]) -> dict[str, Any] | None:
    terms = condition.strip().removeprefix("(").removesuffix(")").split("*")
    events = [name.strip() for name in terms]
    orders = [order.partition("=") for order in body.split(";") if order.strip()]
    deleted, added = (
        [name.strip() for verb, _, name in orders if fold(verb) == wanted]
        for wanted in ("deleteevent", "addevent")
    )
    is_plain = all(re.fullmatch(r"[^\s()+~/]+", name) for name in (*events, *added))
    spelt = {name.upper(): name for name in events}
    if not (is_plain and macros.isdisjoint(spelt) and deleted and len(added) == 1):
        return None
    if len(orders) > len(deleted) + 1 or not spelt.keys() >= set(map(str.upper, deleted)):
        return None
    first, *others = dict.fromkeys(spelt[name.upper()] for name in deleted)
    return {"events": events, "deleted": first, "also_deleted": others, "added": added[0]}
