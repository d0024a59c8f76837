"""Training a left-to-right HMM with Gaussian mixtures. pomegranate works out the counts."""

from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.evidence.neural import extra, seeded_torch
from hra.evidence.protocol import Learnt, Training
from networks.model import Array

# Of component scores with variance 1. It keeps a Gaussian from closing in on a few cases.
_LEAST_VARIANCE = 0.01
_DOUBT = 1e-12
Labels = np.typing.NDArray[np.bool_]


def baum_welch(runs: list[Array], fails: list[Labels], training: Training, name: str) -> Learnt:
    """The last state is kept for rows that are labelled as failure."""
    count, rounds = training.settings["states"], training.settings["rounds"]
    with seeded_torch(training.seed, name) as torch:
        model = _first_guess(torch, runs, fails, training, f"Training {name}")
        allowed = [_allowed(labels, count) for labels in fails]
        batches = [
            [torch.tensor(np.array([a for a in of if len(a) == length])) for of in (runs, allowed)]
            for length in sorted(set(map(len, runs)))
        ]
        before = -np.inf
        for number in range(rounds):
            training.progress(number / rounds)
            total = sum(model.summarize(x, priors=p).sum().item() for x, p in batches)
            _update(model)
            if total - before < 1e-4 * sum(map(len, runs)):
                break
            before = total
    states = model.distributions
    return {
        "start": np.eye(count)[0],
        "transitions": model.edges.exp().numpy(),
        "mixtures": [state.priors.numpy() for state in states],
        "means": [[part.means.numpy() for part in state.distributions] for state in states],
        "variances": [[part.covs.numpy() for part in state.distributions] for state in states],
    }


def _first_guess(
    torch: Any, runs: list[Array], fails: list[Labels], training: Training, needed_by: str
) -> Any:
    """From equal stretches of each run, one for each state that it reaches."""
    from sklearn.mixture import GaussianMixture

    hmm, gmm, laws = (extra(f"pomegranate.{n}", needed_by) for n in ("hmm", "gmm", "distributions"))
    count, gaussians = training.settings["states"], training.settings["gaussians"]
    reached = (count if labels.any() else count - 1 for labels in fails)
    stretches, states = list(map(np.array_split, runs, reached)), []
    for number in range(count):
        rows = np.concatenate([parts[number] for parts in stretches if number < len(parts)])
        if len(rows) < max(2, gaussians):
            raise HraError(f"The runs are too short for {gaussians} Gaussians in each state.")
        mixture = GaussianMixture(
            gaussians, covariance_type="diag", reg_covar=_LEAST_VARIANCE, random_state=training.seed
        ).fit(rows)
        pairs = zip(mixture.means_, mixture.covariances_, strict=True)
        normals = [laws.Normal(*map(torch.tensor, pair), "diag") for pair in pairs]
        states.append(gmm.GeneralMixtureModel(normals, torch.tensor(mixture.weights_)))
    leave = min(0.5, count / np.mean(list(map(len, runs))))
    steps = np.eye(count) * (1 - leave) + np.eye(count, k=1) * leave
    steps[-1, -1] = 1
    starts, ends = np.eye(count)[0], np.full(count, 1 / count)
    return hmm.DenseHMM(states, *map(torch.tensor, (steps, starts, ends))).double()


def _allowed(fails: Labels, count: int) -> Array:
    """A run that ends in failure ends in the last state. No label is taken as quite certain."""
    weights = np.ones((len(fails), count))
    weights[~fails, -1] = _DOUBT
    weights[-1, :-1] = _DOUBT if fails[-1] else 1
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _update(model: Any) -> None:
    """pomegranate's own step would learn when runs end, and let a variance fall to nothing."""
    for state in model.distributions:
        for part in state.distributions:
            if (part._w_sum > 1e-6).all():
                part.means.data = part._xw_sum / part._w_sum
                variances = part._xxw_sum / part._w_sum - part.means**2
                part.covs.data = variances.clamp(min=_LEAST_VARIANCE)
            part._reset_cache()
        state.priors.data = (state._w_sum + 1e-6) / (state._w_sum + 1e-6).sum()
        state._reset_cache()
    counts = model._xw_sum + 1e-6 * model.edges.isfinite()
    model.edges.data = (counts / counts.sum(1, keepdim=True)).log()
    model._reset_cache()
