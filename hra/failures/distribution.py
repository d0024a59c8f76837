"""The distribution of an HEP about its mean."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Distribution:
    """`error_factor` is the stated one, also where it would pass 1 and the beta stands in."""

    mean: float
    error_factor: float | None

    @property
    def kind(self) -> Literal["point", "lognormal", "beta"]:
        from elicitation.distributions import needs_beta

        if self.mean in (0, 1) or self.error_factor == 1:
            return "point"
        is_wide = self.error_factor is None or needs_beta(self.mean, self.error_factor)
        return "beta" if is_wide else "lognormal"

    @property
    def shapes(self) -> tuple[float, float]:
        """α and β of the constrained non-informative beta."""
        from elicitation.distributions import non_informative_alpha

        alpha = non_informative_alpha(self.mean)
        return alpha, alpha * (1 - self.mean) / self.mean

    def percentile(self, percent: float) -> float:
        from elicitation.distributions import beta, lognormal

        at = np.array([percent / 100])
        if self.kind == "lognormal":
            return min(float(lognormal(self.mean, self.error_factor or 1, at)[0]), 1.0)
        return float(beta(self.mean, sum(self.shapes), at)[0]) if self.kind == "beta" else self.mean

    def __str__(self) -> str:
        if self.kind != "beta":
            is_point = self.kind == "point"
            return "a point" if is_point else f"lognormal, error factor {self.error_factor:g}"
        why = "no error factor is stated"
        if self.error_factor:
            why = f"the error factor {self.error_factor:g} would put over 1% above 1"
        alpha, beta = self.shapes
        return f"constrained non-informative beta (α {alpha:.4g}, β {beta:.4g}), as {why}"

    def to_dict(self) -> dict[str, Any]:
        shapes = (
            dict(zip(("alpha", "beta"), self.shapes, strict=True)) if self.kind == "beta" else {}
        )
        percentiles = {f"p{each:02}": self.percentile(each) for each in (5, 50, 95)}
        return {"kind": self.kind, **vars(self), **shapes, **percentiles}
