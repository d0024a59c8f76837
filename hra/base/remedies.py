"""The options that a refusal proposes, which a front end turns into a command or a choice."""

import re
import shlex
from collections.abc import Collection, Sequence

# Each option with its value, or with None if it is a switch.
Remedy = list[tuple[str, str | None]]

_VALUE = r"""(?:"[^"]*"|(?:'[^']*'|"'")+|[^\s"']*[^\s"'.,;:])"""
# After an option, these words go on with the sentence.
_PROSE = r"(?:--|(?:or|and|if|to|in|for|as|on|with|when|once|A,B|NAME|COL|N)(?:[\s.,]|$))"
OPTION = re.compile(rf"(--[a-z][a-z-]*)(?: (?!{_PROSE})({_VALUE}))?")
_OFFER = re.compile(rf"\b(?:[Gg]ive|with|or|as in) ({OPTION.pattern}(?: {OPTION.pattern})*)")
_MOST = 8


def option_text(flag: str, value: str) -> str:
    """As a message proposes it, so that it can be pasted into a shell."""
    if re.fullmatch(r"[\w.,:/+=-]*\w", value) and not re.match(_PROSE, value):
        return f"{flag} {value}"
    return f"{flag} {shlex.quote(value)}" if re.search(r'["$`\\!]', value) else f'{flag} "{value}"'


def remedies_in(message: str, flags: Collection[str], switches: Collection[str]) -> list[Remedy]:
    """Those whose options are all among the `flags`, which take a value, or the `switches`."""
    remedies = []
    for offer in _OFFER.finditer(message):
        options = OPTION.findall(offer[1])
        remedy: Remedy = [
            (flag, None if flag in switches or not value else "".join(shlex.split(value)))
            for flag, value in options
        ]
        is_whole = all(flag in (switches if value is None else flags) for flag, value in remedy)
        if is_whole and remedy not in remedies:
            remedies.append(remedy)
    return remedies[:_MOST]


def is_placeholder(value: str | None) -> bool:
    """It stands for what only the user knows."""
    return value in ("FACTOR", "NUMBER", "WORDS")


def remedied(words: Sequence[str], remedy: Remedy) -> list[str]:
    """A command's words, with these options in place of any of their names."""
    # Lines are counted anew in a table that is turned.
    stale = (
        dict.fromkeys(("--skip-rows", "--keep-rows"), "") if ("--transpose", None) in remedy else {}
    )
    flags, kept, is_value = stale | dict(remedy), [], False
    for word in words:
        flag, is_joined, _ = word.partition("=")
        if not is_value and flag not in flags:
            kept.append(word)
        is_value = not (is_value or is_joined) and flags.get(flag) is not None
    end = kept.index("--") if "--" in kept else len(kept)
    added = (word for option in remedy for word in option if word is not None)
    return [*kept[:end], *added, *kept[end:]]
