"""The workbench's keys. Each has one meaning, whatever the tab."""

from textual.binding import Binding

# It confirms every form and dialog, also one in which enter has another use.
CONFIRM = "ctrl+s"
KEYS = {
    "open": "enter",
    "new": "n",
    "change": "c",
    "delete": "d",
    "import": "i",
    "export": "x",
    "find": "slash",
    "read in full": "f",
    "switch": "w",
    "set": "s",
    "record": "r",
    "check": "k",
    "trace": "t",
    "trace the total": "T",
    "learn": "l",
    "accept": "a",
    "answer questions": "e",
    "toggle": "space",
    "copy": "y",
    "more": "m",
    "filter": "F",
    "sort": "S",
    "quote": "q",
    "finish": "full_stop",
    "link": "plus",
    "unlink": "minus",
    "override": "o",
    "zoom": "z",
    "view": "v",
    "go back a slice": "less_than_sign",
    "go on a slice": "greater_than_sign",
    "aim at": "g",
    "show beliefs of": "b",
    "open the notebook": "N",
    "evaluate": "E",
    "compare": "C",
    "score": "Q",
    "analyse": "A",
    "vary": "V",
    "begin from a template": "B",
    "do with other raters": "R",
    "learn from the reports": "P",
    "watch": "W",
    "keep as a scenario": "K",
    "ask of the PSA": "I",
}


def key(verb: str, action: str, meaning: str, footer: str = "", priority: bool = False) -> Binding:
    """With a word for the `footer` it is shown there."""
    return Binding(
        KEYS[verb], action, footer or meaning, bool(footer), tooltip=meaning, priority=priority
    )
