"""A network's lines on a terminal, with beliefs, and one node's arcs lit."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text

import hra
from hra.blocks import brief
from hra.network import NodeLine, Sign
from tui.labels import Labels
from tui.text import fitted, one_line

_INTO, _OUT_OF, _TEMPORAL = "bold dark_orange", "bold deep_sky_blue3", "italic medium_orchid3"
_WIDEST_NAME, _WIDEST_STATE, _BAR = 26, 10, 6
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def diagram_lines(
    network: "hra.Network",
    lines: Sequence[NodeLine],
    beliefs: Mapping[str, Mapping[str, float]],
    current: str | None = None,
) -> list[Text]:
    waiting = {table.node for table in network.spec.tables() if table.name in network.needs_input}
    names = min(max((cell_len(line.caption) for line in lines), default=0), _WIDEST_NAME)
    firsts = {name: next(iter(belief.items())) for name, belief in beliefs.items()}
    states = min(max((cell_len(state) for state, _ in firsts.values()), default=0), _WIDEST_STATE)
    digits = max((len(brief(value)) for _, value in firsts.values()), default=0)
    lit = network.nodes[current].parents if current else ()

    def style(sign: Sign) -> str:
        is_into = sign.child == current or (sign.child is None and sign.parents & {*lit})
        if current in sign.parents:
            return _OUT_OF
        return _INTO if current and is_into else "dim"

    texts, captions = [], Labels(line.caption for line in lines)
    for line in lines:
        text = Text("?" if line.node in waiting else " ", no_wrap=True, overflow="ellipsis")
        for sign in line.signs:
            text.append(sign.text, style(sign) if sign.parents else "")
        text.append_text(captions.fitted(line.caption, names))
        if line.node in firsts:
            state, value = firsts[line.node]
            text.append(" ").append(_bar(value), "dark_orange on #3a3a3a")
            text.append(f" {brief(value):<{digits}} ").append_text(fitted(state, states))
        elif firsts:
            text.append(" " * (_BAR + digits + states + 3))
        if line.previous:
            text.append_text(one_line(f" ⇠ {', '.join(line.previous)}", _TEMPORAL))
        texts.append(text)
    return texts


def _bar(value: float) -> str:
    return "".join(_EIGHTHS[min(max(round(8 * (_BAR * value - i)), 0), 8)] for i in range(_BAR))
