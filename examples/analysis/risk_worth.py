"""The risk achievement worth of each factor: how many times its worst state raises the target."""

from dataclasses import asdict, dataclass
from typing import Annotated

import hra


@dataclass(frozen=True)
class Worths:
    target: str
    worths: dict[str, float]

    def to_dict(self):
        return asdict(self)


class RiskWorth(hra.Analysis):
    name = "worth"
    title = "Risk achievement worth"

    class Parameters(hra.AnalysisParameters):
        factors: Annotated[list[hra.NodeName], hra.Ask("Factors", "A node.", flag="--factor")]
        target: hra.Target = ""

    def run(self, network, parameters, progress):
        forcing = network.sensitivity(
            parameters.target, parameters.evidence, intervene=True, slices=parameters.slices
        )
        worst = {swing.node: swing.high for swing in forcing.causes}
        if strays := [factor for factor in parameters.factors if factor not in worst]:
            raise hra.HraError(f"{strays[0]} is not an unobserved cause of {forcing.target}.")
        if forcing.baseline == 0:
            raise hra.HraError(f"{forcing.target} is impossible, so no factor has a worth.")
        return Worths(forcing.target, {f: worst[f] / forcing.baseline for f in parameters.factors})

    def blocks(self, result, top=None):
        rows = [(factor, f"{worth:.3f}") for factor, worth in result.worths.items()]
        yield hra.Table(f"Risk achievement worth for {result.target}", ("Factor", "Worth"), rows)

    def rows(self, result):
        return [{"factor": factor, "worth": worth} for factor, worth in result.worths.items()]
