"""The distribution of an HEP about its mean."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from hra.failures.psa_lines import BasicEvent
from networks.model import Array

# The share of its mean that a distribution may lose in a program that cuts it off at 1.
MOST_LOST = 0.01
# Below this mean the non-informative beta is a gamma of shape ½, whose figures do not overflow.
_TINY = 1e-12
_STATED: dict[str, Literal["lognormal", "beta", "gamma"]] = {
    "L": "lognormal",
    "B": "beta",
    "G": "gamma",
}


@dataclass(frozen=True)
class Distribution:
    """`error_factor` is the stated one, also where it would pass 1 and the beta stands in.

    `psa` is the PSA's line for the event, while the HEP is that line's figure. `alpha` is that of
    the beta that counts give.
    """

    mean: float
    error_factor: float | None
    psa: BasicEvent | None = None
    alpha: float | None = None

    @property
    def is_the_psas(self) -> bool:
        """Whether the PSA states one that can be worked out here."""
        if self.psa is None or self.psa.uncertainty not in _STATED:
            return False
        return self.psa.parameter >= 1 if self.psa.uncertainty == "L" else self.psa.parameter > 0

    @property
    def is_default(self) -> bool:
        """Whether nobody has stated a spread, and neither do counts or the PSA give one."""
        return self.kind != "point" and not (self.error_factor or self.alpha or self.is_the_psas)

    @property
    def kind(self) -> Literal["point", "lognormal", "beta", "gamma"]:
        from elicitation.distributions import needs_beta

        if self.mean in (0, 1) or self.error_factor == 1:
            return "point"
        if self.alpha:
            return "beta"
        if self.psa and self.is_the_psas:
            return _STATED[self.psa.uncertainty]
        if self.error_factor and not needs_beta(self.mean, self.error_factor):
            return "lognormal"
        return "gamma" if self.mean < _TINY else "beta"

    @property
    def shapes(self) -> tuple[float, float]:
        """α and β of a beta; the shape and the scale of a gamma."""
        from elicitation.distributions import non_informative_alpha

        stated = self.psa.parameter if self.psa and self.is_the_psas else None
        if self.kind == "gamma":
            shape = stated or 0.5
            return shape, self.mean / shape
        if stated:
            return stated * self.mean / (1 - self.mean), stated
        alpha = self.alpha or non_informative_alpha(self.mean)
        return alpha, alpha * (1 - self.mean) / self.mean

    def percentile(self, percent: float) -> float:
        from elicitation.distributions import lognormal_at

        # Loading SciPy would take longer than listing a thousand events.
        if self.kind == "lognormal" and 0 < percent < 100:
            score = NormalDist().inv_cdf(percent / 100)
            return min(float(lognormal_at(self.mean, self.error_factor or 1, score)), 1.0)
        return float(self.quantiles(np.array([percent / 100]))[0])

    def quantiles(self, at: Array) -> Array:
        from scipy import special

        from elicitation.distributions import lognormal

        match self.kind:
            case "lognormal":
                values = lognormal(self.mean, self.error_factor or 1, at)
            case "beta":
                values = np.asarray(special.betaincinv(*self.shapes, at))
            case "gamma":
                shape, scale = self.shapes
                values = np.asarray(special.gammaincinv(shape, at) * scale)
            case "point":
                values = np.full_like(at, self.mean)
        return np.minimum(values, 1.0)

    @property
    def lost_above_one(self) -> float:
        """The share of the mean that a program loses if it cuts its draws off at 1."""
        from scipy import special

        if self.kind == "lognormal":
            sigma = math.log(self.error_factor or 1) / NormalDist().inv_cdf(0.95)
            centre = math.log(self.mean) / sigma
            of_mean, of_draws = special.ndtr([centre + sigma / 2, centre - sigma / 2])
        elif self.kind == "gamma":
            shape, scale = self.shapes
            of_mean, of_draws = special.gammaincc([shape + 1, shape], 1 / scale)
        else:
            return 0.0
        return float(of_mean - of_draws / self.mean)

    def __str__(self) -> str:
        if self.kind == "point":
            return "a point"
        if self.kind == "lognormal":
            return f"lognormal, error factor {self.error_factor:.4g}"
        first, second = self.shapes
        figures = f"α {first:.4g}, β {second:.4g}"
        if self.kind == "gamma":
            figures = f"shape {first:.4g}, scale {second:.4g}"
        if self.alpha:
            return f"beta ({figures}), as the counts give it"
        if self.is_the_psas:
            return f"{self.kind} ({figures}), as the PSA states"
        why = "no error factor is stated"
        if self.error_factor:
            why = f"the error factor {self.error_factor:.4g} would put over 1% above 1"
        return f"constrained non-informative {self.kind} ({figures}), as {why}"

    def to_dict(self) -> dict[str, Any]:
        described = {"kind": self.kind, "mean": self.mean, "error_factor": self.error_factor}
        if names := {"beta": ("alpha", "beta"), "gamma": ("shape", "scale")}.get(self.kind):
            described |= dict(zip(names, self.shapes, strict=True))
        return described | {f"p{percent:02}": self.percentile(percent) for percent in (5, 50, 95)}
