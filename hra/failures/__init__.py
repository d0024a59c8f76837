"""Human failure events: their HEPs, their dependence, and the exchange with a PSA."""
