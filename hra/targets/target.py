"""The public target: an HEP or the total, with a method for each question that it answers."""

from collections.abc import Mapping
from typing import Any

from hra.analyses.diagnose import signed_diagnosis
from hra.analyses.improve import signed_improvements
from hra.analyses.inputs import signed_input_sensitivity
from hra.analyses.protocol import ANALYSES
from hra.analyses.scenarios import signed_comparison
from hra.analyses.sensitivity import signed_sensitivity
from hra.analyses.sweep import Sweep
from hra.analyses.uncertainty import Uncertainty
from hra.analyses.variation.global_sensitivity import GlobalSensitivity
from hra.analyses.variation.inputs import Values
from hra.base.errors import HraError
from hra.base.public import public
from hra.base.validation import validated_parameters
from hra.targets.number import Number


@public
class SignedTarget(Number):
    """Never changes: `changed` returns another. `footing` has its figures, and what is held.

    The `settings` of an analysis are those of its command, such as `samples` and `seed`.

    >>> target = study.targets.get("RCS-XHE-COOLDOWN")
    >>> swings = target.sensitivity()
    """

    diagnose = signed_diagnosis
    sensitivity = signed_sensitivity
    input_sensitivity = signed_input_sensitivity
    improvements = signed_improvements
    compare = signed_comparison

    def sweep(self, vary: Mapping[str, Values], **settings: Any) -> Sweep:
        swept: Sweep = self._answer("sweep", vary=vary, **settings)
        return swept

    def uncertainty(self, **settings: Any) -> Uncertainty:
        drawn: Uncertainty = self._answer("uncertainty", **settings)
        return drawn

    def global_sensitivity(self, method: str = "sobol", **settings: Any) -> GlobalSensitivity:
        if method not in ("sobol", "morris"):
            raise HraError(f"There is no method {method}. Choose sobol or morris.")
        indices: GlobalSensitivity = self._answer(method, **settings)
        return indices

    def _answer(self, kind: str, evidence: Any = None, **settings: Any) -> Any:
        analysis = ANALYSES.load(kind)
        parameters = validated_parameters(analysis.Parameters, settings)
        return analysis.run_signed(self.changed(evidence), parameters, None)

    def __repr__(self) -> str:
        return f"<Target {self.text}: {self.footing.baseline:.4g}>"
