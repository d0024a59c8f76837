"""How a fitted generator judges: by its outputs, as calibrated on the people held out."""

from collections.abc import Sequence

import numpy as np

from hra.base.errors import HraError
from hra.evidence.calibration import Spread
from hra.evidence.cuts import read_cuts
from hra.evidence.exhibits import Exhibit
from hra.evidence.fitted import Fitted
from hra.evidence.folds import predicted
from hra.evidence.protocol import Cases, Generator, Regressor, Rule, SettingValues
from hra.evidence.soundness import as_one_run
from networks.model import Array


def fitted_rule(
    generator: Generator, fitted: Fitted, settings: SettingValues
) -> tuple[Rule, Sequence[float]]:
    """With the share of each class."""
    calibration = fitted.calibration

    def outputs(cases: Cases) -> Array:
        with fitted.in_use():
            count = len(fitted.classes)
            if witness := fitted.witness:
                known = as_one_run(witness.values, cases)
                if not witness.agrees_with(predicted(generator, fitted.parameters, known, count)):
                    raise ValueError("it does not give what it gave when it was trained")
            return predicted(generator, fitted.parameters, cases, count)

    def remarks(cases: Cases) -> list[Exhibit]:
        with fitted.in_use():
            return generator.remarks(fitted.parameters, cases, settings)

    if isinstance(calibration, Spread) and isinstance(generator, Regressor):
        text = settings.get("cuts") or repr(calibration.median)
        cuts, classes = read_cuts(text, settings.get("classes", ""))

        def scores(cases: Cases) -> Array:
            return next(iter(generator.scales(fitted.classes, outputs(cases)).values()))[:, None]

        def judge(score: Array) -> tuple[int, Array]:
            verdict = int(np.searchsorted(cuts, score[0], "right"))
            return verdict, calibration.likelihoods(score[0], cuts)

        return Rule(classes, scores, judge, remarks=remarks), calibration.shares(cuts).tolist()
    if isinstance(calibration, Spread) or isinstance(generator, Regressor):
        raise HraError(f"This is no model of {generator.name}. Train it again.")
    rule = Rule(
        fitted.classes,
        lambda cases: calibration.log_likelihoods(outputs(cases)),
        lambda logs: (int(logs.argmax()), np.exp(logs)),
        remarks=remarks,
    )
    return rule, calibration.shares
