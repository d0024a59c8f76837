"""What a recording does to a network's figure, minute by minute."""

import math
from collections.abc import Iterator

from hra.base.names import listing
from hra.blocks.wording import probability, relative_change
from hra.evidence.attached import Attached
from hra.methods.inference import NetworkResult, point_without
from hra.methods.leanings import Stretch, figures_without, stretches_of
from hra.model.findings import Finding
from hra.model.scenarios import Recording
from hra.network.network import Network
from hra.study.grounds.statement import Why


def recording_grounds(network: Network, answer: NetworkResult, recording: Recording) -> Why:
    (without,) = figures_without(network, answer, recording, [recording.in_force])
    crew = f", of {recording.crew}" if len(answer.scenario.crews) > 1 else ""
    grounds = [Why(f"From {recording.provenance}"), *map(Why, recording.notes)]
    if not math.isclose(left_out := point_without(network, answer, recording), without):
        text = f"If the event left it out, so that its crew counts no more: {probability(left_out)}"
        grounds.append(Why(text, value=left_out))
    for stretch in stretches_of(network, answer, recording):
        text = (
            f"{when(stretch, answer.minutes)}: {_verdicts(recording, stretch)}"
            f"{effect(answer.point, stretch.without)}"
        )
        findings = tuple(Why(_finding_text(f), recording=recording.name) for f in stretch.findings)
        grounds.append(Why(text, findings, value=stretch.without, recording=recording.name))
    text = f"The recording {recording}{crew}: {effect(answer.point, without)}"
    return Why(text, tuple(grounds), value=without, recording=recording.name)


def when(stretch: Stretch, minutes: float | None) -> str:
    if stretch.slices is None or not minutes:
        return "The whole run"
    return f"Minutes {stretch.slices.start * minutes:g} to {stretch.slices.stop * minutes:g}"


def effect(figure: float, without: float) -> str:
    change = f"{relative_change(without, figure, 3)}, " if without else ""
    return f"{change}from {probability(without)} without it"


def _verdicts(recording: Recording, stretch: Stretch) -> str:
    """What the generator made of those minutes, unless its inputs stand in its place."""
    if not isinstance(recording, Attached) or recording.cross_check:
        return ""
    slices = recording.stated.generated.slices
    own = slices if stretch.slices is None else slices[stretch.slices.start : stretch.slices.stop]
    return f"it reads {listing(dict.fromkeys(slice_.verdict for slice_ in own))}; "


def _finding_text(finding: Finding) -> str:
    if not finding.likelihood:
        return str(finding)
    return f"Likelihood of {finding.node}: {', '.join(_likelihoods(finding.likelihood))}"


def _likelihoods(likelihood: dict[str, float]) -> Iterator[str]:
    return (f"{state} {value:.4g}" for state, value in likelihood.items())
