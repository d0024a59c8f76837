"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import hra
from hra.base import Ask

StudyPath = Annotated[Path, Ask(help="A study file, NAME.hra.", argument=True, metavar="STUDY")]
ModelPath = Annotated[Path, Ask(help="A network file, or a study.", metavar="MODEL")]
Replace = Annotated[
    bool, Ask(help="Replace a file that hra did not write, or that was edited since.")
]
Json = Annotated[bool, Ask(help="Print JSON, in full precision.", flag="--json")]
# It gives a command's own default to the reason of the function that it calls.
Reason = Annotated[str, Ask()]
Top = Annotated[int, Ask(help="How many rows to show. JSON holds all.", least=1)]
Findings = Annotated[
    list[str] | None,
    Ask(
        help="A finding, as sa@2=lost, or a likelihood, as stress@1=0.6,0.3,0.1.",
        flag="--evidence -e",
        metavar="NODE=STATE",
    ),
]
Forced = Annotated[
    list[str] | None,
    Ask(help="An intervention: force this state.", flag="--do", metavar="NODE=STATE"),
]
EvidenceFile = Annotated[Path | None, Ask(help="A table with node, slice, state and likelihood.")]
Case = Annotated[
    str | None,
    Ask(
        help="A saved scenario, with its recordings; or attached, for all of a study's recordings.",
        flag="--scenario --case",
        metavar="NAME",
    ),
]
Crew = Annotated[str | None, Ask(help="Whose recordings, if the scenario has several crews'.")]
Transition = Annotated[bool, Ask(help="The table used from slice 1 on.")]
Given = Annotated[str, Ask(help='States of the parents, as "training=poor, stress=good".')]


def unused(when: str, **options: object) -> None:
    """Refuses the first of these options that was given, since it would be ignored."""
    for name, value in options.items():
        if value is not None and value is not False and value not in ("", [], ()):
            option = name if name.isupper() else f"--{name.replace('_', '-')}"
            raise hra.HraError(f"{option} has no effect {when}. Leave it out.")


def read_model(path: Path, network: str | None, encoding: str | None = None) -> "hra.Network":
    if not hra.is_study(path):
        unused("on a network file", network=network)
    return hra.read_network(path, network, encoding)
