"""Works a derivation out again from its leaves, as a check.

It shares no arithmetic with the derivation: it uses exact fractions, and each rule in another form.
"""

from fractions import Fraction
from math import exp, log, prod, sqrt
from statistics import NormalDist

from hra.methods.derivation import Derivation

_Z_95 = 1.6448536269514722
# THERP's (1 + nP) / (n + 1).
_THERP_N = {"low": 19, "moderate": 6, "high": 1, "complete": 0}


def is_given(node: Derivation) -> bool:
    """Whether it is taken as it stands: it has no rule, or one with no closed form."""
    return node.rule in (None, "usual alpha", "updated")


def reworked(node: Derivation) -> Fraction:
    if is_given(node):
        return Fraction(node.figure)
    figures = [reworked(part) for part in node.operands]
    match node.rule, figures:
        case "sum", _:
            return sum(figures, Fraction(0))
        case "product", _:
            return Fraction(prod(figures))
        case "least", _:
            return sorted(figures)[0]
        case "greatest", _:
            return sorted(figures)[-1]
        case "union", _:
            return 1 - Fraction(prod(1 - chance for chance in figures))
        case "difference", [first, second]:
            return first - second
        case "quotient", [first, second]:
            return first / second
        case "power", [base, exponent]:
            return Fraction(float(base) ** float(exponent))
        case "without", [union, chance]:
            return union if chance == 1 else 1 - min((1 - union) / (1 - chance), Fraction(1))
        case "odds", [nominal, *multipliers]:
            failing = nominal * prod(multipliers)
            return failing / (failing + 1 - nominal)
        case "lognormal mean", [median, error_factor]:
            return Fraction(min(median * exp((log(error_factor) / _Z_95) ** 2 / 2), 1))
        case "overrun", [available, required, *sigmas]:
            sigma = sqrt(sum(spread**2 for spread in sigmas))
            if sigma == 0 or min(available, required) <= 0:
                return Fraction(required - available > 5e-10)
            return Fraction(NormalDist(log(available), sigma).cdf(log(required)))
        case "scaled", [chance, multiplier]:
            return Fraction(1) if chance >= 1 / multiplier else chance * multiplier
        case "share of effect", [effect, share]:
            return effect * share + (1 - share)
        case "added weights", _:
            return sum(figures, Fraction(1 - len(figures)))
        case "dependence", [hep]:
            n = _THERP_N.get(node.choice)
            return hep if n is None else (1 + n * hep) / (n + 1)
    raise ValueError(f"The rule {node.rule} of {node.label} does not take {len(figures)} parts.")
