"""The fields of each further analysis. Its evidence and target are those of the tab."""

from typing import Any

import hra
from hra.analyses import KINDS, USUAL_POINTS, USUAL_SAMPLES, Kind, Request, read_vary
from hra.base import split_names, validated
from tui.screens.form import Field, Values

_NODES = {
    "joint": "With commas between, as: training, sa@9",
    "information": "With commas between. Empty means every node that can be known in time.",
    "improve": "With commas between. Empty means every cause of the target.",
}
_RANGE = "As sa.best=0.001:0.05; a name alone is halved and doubled."


def request_fields(kind: Kind, network: "hra.Network") -> list[Field]:
    takes, fields = KINDS[kind][1], []
    if "nodes" in takes:
        fields.append(Field("nodes", "Nodes", hint=_NODES[kind]))
    if "vary" in takes:
        names = [*network.inputs.by_name, *(each.name for each in network.inputs.priors())]
        if kind == "sweep":
            fields.append(Field("vary", "Input", hint=_RANGE, options=names))
            fields.append(Field("also", "Second input", hint=f"Optional. {_RANGE}", options=names))
            fields.append(Field("points", "Points", str(USUAL_POINTS), "How many in a range."))
        else:
            hint = f"Empty takes the uncertain inputs. Several need ; between them. {_RANGE}"
            fields.append(Field("vary", "Inputs", hint=hint, options=names))
    if "samples" in takes:
        fields.append(Field("samples", "Samples", str(USUAL_SAMPLES[kind]), "More cut the error."))
        fields.append(Field("seed", "Seed", hint="Empty takes that of the recorded analysis."))
    if "intervene" in takes:
        fields.append(
            Field("intervene", "Intervene", "", "Or else observe.", "choice", ("no", "yes"))
        )
    if "before" in takes:
        hint = "The decision. Empty means as early as each node can be known."
        fields.append(Field("before", "Known before", hint=hint))
    if "target" in takes:
        fields.append(Field("target", "Target", hint="As NODE=STATE. Empty takes that of the tab."))
    hint = "It is then computed again with the recorded analysis."
    return [*fields, Field("record", "In the report", "", hint, "choice", ("no", "yes"))]


def read_request(kind: Kind, values: Values) -> Request:
    settings: dict[str, Any] = {key: text for key, text in values.items() if text}
    del settings["record"]
    if "nodes" in settings:
        settings["nodes"] = split_names(settings["nodes"])
    if "vary" in values:
        texts = [*values["vary"].split(";"), settings.pop("also", "")]
        settings["vary"] = read_vary(texts) or None
    return validated(Request, {"kind": kind, **settings})
