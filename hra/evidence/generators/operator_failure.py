"""An operator's coming failure, from process logs: a left-to-right HMM with Gaussian mixtures."""

from typing import Any

import numpy as np
from scipy.special import logsumexp

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.adverse import adverse_class
from hra.evidence.linear import scaled, scaling
from hra.evidence.neural import extra, seeded_torch
from hra.evidence.protocol import (
    Cases,
    Exhibit,
    Generator,
    HeldOut,
    Parameters,
    Settings,
    Training,
    exhibit,
)
from hra.evidence.soundness import require_shape
from networks.inference import Engine
from networks.model import Array, Instance, Model, Node

# Of component scores with variance 1. It keeps a Gaussian from closing in on a few cases.
_LEAST_VARIANCE = 0.01
_LEAST_LOG, _DOUBT = -700, 1e-12
_RUNS_AT_ONCE = 256
Labels = np.typing.NDArray[np.bool_]


def log_emissions(parameters: Parameters, scores: Array) -> Array:
    means, variances = np.array(parameters["means"]), np.array(parameters["variances"])
    require_shape([means, variances], 2, len(parameters["start"]), means.shape[1], scores.shape[1])
    require_shape(parameters["mixtures"], *means.shape[:2])
    squares = (scores[:, None, None] - means) ** 2 / variances + np.log(2 * np.pi * variances)
    return np.asarray(logsumexp(-squares.sum(-1) / 2, axis=-1, b=parameters["mixtures"]))


def state_likelihoods(parameters: Parameters, scores: Array) -> Array:
    logs = log_emissions(parameters, scores)
    return np.asarray(np.exp(np.maximum(logs - logs.max(1, keepdims=True), _LEAST_LOG)))


def hidden_model(parameters: Parameters, slices: int) -> Model:
    start, steps = np.array(parameters["start"]), np.array(parameters["transitions"])
    states = tuple(map(str, range(len(start))))
    return Model([Node("state", states, start, (), "dynamic", ("state",), steps)], slices)


def filtered(parameters: Parameters, runs: list[Array]) -> list[Array]:
    """For each run of component scores, the probability of each state given all up to then."""
    found: list[Array] = []
    for first in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[first : first + _RUNS_AT_ONCE]
        length = max(map(len, batch))
        likelihoods = np.ones((length, len(batch), len(parameters["start"])))
        for number, run in enumerate(batch):
            likelihoods[: len(run), number] = state_likelihoods(parameters, run)
        findings = {Instance("state", t): own for t, own in enumerate(likelihoods)}
        answer = Engine(hidden_model(parameters, length)).posteriors(
            findings, list(findings), length, "filter"
        )
        beliefs = np.stack([answer.values[each] for each in findings], axis=1)
        found += [own[: len(run)] for own, run in zip(beliefs, batch, strict=True)]
    return found


def by_class(parameters: Parameters, beliefs: Array) -> Array:
    risk = beliefs[:, parameters["failure_state"]].clip(0, 1)
    return np.column_stack([1 - risk, risk] if parameters["failure"] else [risk, 1 - risk])


class OperatorFailure(Generator):
    name = "operator-failure"
    description = "A coming failure from process and alarm logs, by a filtered Gaussian-mixture HMM"
    defaults = {
        "failure": "",
        "components": 4,
        "states": 3,
        "gaussians": 3,
        "rounds": 30,
        "threshold": 0.5,
    }
    accumulates = True

    def fit(self, training: Training) -> Parameters:
        settings = training.settings
        failure = adverse_class(training, "failure", self.name)
        if failure is None:
            raise HraError(
                f"Say which of {listing(training.classes)} is the failure: --set failure=CLASS."
            )
        scale = scaling(training.values)
        _, singular, directions = np.linalg.svd(scaled(scale, training.values), full_matrices=False)
        deviations = singular[singular > 1e-6 * singular[0]][: settings["components"]] / np.sqrt(
            len(training.labels)
        )
        directions = directions[: len(deviations)]
        directions *= np.sign(directions[np.arange(len(directions)), np.abs(directions).argmax(1)])[
            :, None
        ]
        own = scale | {
            "projection": directions.T / deviations,
            "loadings": directions.T * deviations,
        }
        runs = self._runs(own, training.cases)
        if (
            min(map(len, runs)) < settings["states"]
            or settings["states"] < 2
            or not len(deviations)
        ):
            raise HraError(
                f"{self.name} needs runs over time, each of at least as many rows as it has states "
                f"({settings['states']}, and at least 2), in which something varies."
            )
        fails = [training.labels[run] == failure for run in training.cases.by_run()]
        own |= self._baum_welch(runs, fails, training)
        beliefs = np.concatenate(filtered(own, runs))
        # One case's worth of doubt keeps a state that is never visited from being picked.
        rates = beliefs[training.labels == failure].sum(0) / (beliefs.sum(0) + 1)
        return own | {"failure": failure, "failure_state": int(rates.argmax()), "rates": rates}

    def _baum_welch(self, runs: list[Array], fails: list[Labels], training: Training) -> Parameters:
        """It starts from equal stretches of each run, one for each state. The last state is kept
        for rows that are labelled as failure."""
        from sklearn.mixture import GaussianMixture

        settings, count = training.settings, training.settings["states"]
        with seeded_torch(training.seed, self.name) as torch:
            hmm, gmm, kinds = (
                extra(f"pomegranate.{name}", f"Training {self.name}")
                for name in ("hmm", "gmm", "distributions")
            )
            states = []
            for number in range(count):
                stretches = (
                    np.array_split(r, count - (not f.any()))
                    for r, f in zip(runs, fails, strict=True)
                )
                own = np.concatenate([each[number] for each in stretches if number < len(each)])
                if len(own) < max(2, settings["gaussians"]):
                    raise HraError(
                        f"The runs are too short for {settings['gaussians']} Gaussians in each "
                        f"state."
                    )
                start = GaussianMixture(
                    settings["gaussians"],
                    covariance_type="diag",
                    reg_covar=_LEAST_VARIANCE,
                    random_state=training.seed,
                ).fit(own)
                parts = [
                    kinds.Normal(*map(torch.tensor, pair), "diag")
                    for pair in zip(start.means_, start.covariances_, strict=True)
                ]
                states.append(gmm.GeneralMixtureModel(parts, torch.tensor(start.weights_)))
            leave = min(0.5, count / np.mean(list(map(len, runs))))
            steps = np.eye(count) * (1 - leave) + np.eye(count, k=1) * leave
            steps[-1, -1] = 1
            model = hmm.DenseHMM(
                states,
                torch.tensor(steps),
                torch.tensor(np.eye(count)[0]),
                torch.tensor(np.full(count, 1 / count)),
            ).double()
            batches = [
                [
                    torch.tensor(np.array([each for each in own if len(each) == length]))
                    for own in (runs, [_allowed(each, count) for each in fails])
                ]
                for length in sorted(set(map(len, runs)))
            ]
            before = -np.inf
            for number in range(settings["rounds"]):
                training.progress(number / settings["rounds"])
                total = sum(model.summarize(x, priors=p).sum().item() for x, p in batches)
                _update(torch, model)
                if total - before < 1e-4 * sum(map(len, runs)):
                    break
                before = total
        return {
            "start": np.eye(count)[0],
            "transitions": model.edges.exp().numpy(),
            "mixtures": [state.priors.numpy() for state in states],
            "means": [[part.means.numpy() for part in state.distributions] for state in states],
            "variances": [[part.covs.numpy() for part in state.distributions] for state in states],
        }

    def _runs(self, parameters: Parameters, cases: Cases) -> list[Array]:
        scores = scaled(parameters, cases.values) @ parameters["projection"]
        return [scores[own] for own in cases.by_run()]

    def _states(self, parameters: Parameters, cases: Cases) -> Array:
        return np.concatenate(filtered(parameters, self._runs(parameters, cases)))

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        return by_class(parameters, self._states(parameters, cases))

    def explain(self, training: Training, parameters: Parameters, held: HeldOut) -> list[Exhibit]:
        count, loadings = len(parameters["start"]), np.array(parameters["loadings"])
        steps = {f"→ {n + 1}": own for n, own in enumerate(np.array(parameters["transitions"]).T)}
        order = np.argsort(-(loadings**2).sum(1), kind="stable")
        return [
            exhibit(
                f"Hidden states; {parameters['failure_state'] + 1} is the failure state, "
                f"which stands for the class {training.classes[parameters['failure']]}",
                {
                    "State": range(1, count + 1),
                    **steps,
                    "Share labelled failure": parameters["rates"],
                },
            ),
            exhibit(
                "Loadings",
                {
                    "Input": np.array(training.cases.names)[order],
                    **{f"Component {n + 1}": own[order] for n, own in enumerate(loadings.T)},
                },
            ),
            self._warnings(
                training, held.predictions[:, parameters["failure"]], parameters["failure"]
            ),
        ]

    def _warnings(self, training: Training, risk: Array, failure: int) -> Exhibit:
        """A run fails where its label first says so; at its end, if the label holds throughout."""
        cases, leads, false, failing = training.cases, [], 0, 0
        time = np.arange(len(cases)) if cases.time is None else cases.time
        for own in (runs := cases.by_run()):
            warned, failed = (
                own[risk[own] >= training.settings["threshold"]],
                own[training.labels[own] == failure],
            )
            failing, false = (
                failing + bool(len(failed)),
                false + bool(len(warned) and not len(failed)),
            )
            if len(failed) and len(warned):
                leads.append(
                    time[failed[-1] if len(failed) == len(own) else failed[0]] - time[warned[0]]
                )
        early, unit = [lead for lead in leads if lead > 0], "rows" if cases.time is None else "s"
        figures: dict[str, Any] = {
            "Runs that failed": failing,
            "Of those, warned of in time": len(early),
            f"Median warning time, {unit}": float(np.median(early)) if early else None,
            f"Shortest warning time, {unit}": float(min(early)) if early else None,
            "Runs that did not fail": len(runs) - failing,
            "Of those, warned of falsely": false,
        }
        return exhibit(
            "How early it warns, held out",
            {"Figure": list(figures), "Value": list(figures.values())},
        )

    def remarks(self, parameters: Parameters, cases: Cases, settings: Settings) -> list[Exhibit]:
        states = {
            f"state {n + 1}{' (failure)' * (n == parameters['failure_state'])}": own
            for n, own in enumerate(self._states(parameters, cases).T)
        }
        axis = {"Line": cases.rows.lines} if cases.time is None else {"Seconds": cases.time}
        return [
            exhibit(
                "The filtered probability of each hidden state", axis | states, True, "Probability"
            )
        ]


def _allowed(fails: Labels, count: int) -> Array:
    """A run that ends in failure ends in the last state. No label is taken as quite certain."""
    weights = np.ones((len(fails), count))
    weights[~fails, -1] = _DOUBT
    weights[-1, :-1] = _DOUBT if fails[-1] else 1
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _update(torch: Any, model: Any) -> None:
    """pomegranate's own step would learn when runs end, and let a variance fall to nothing."""
    for state in model.distributions:
        for part in state.distributions:
            if (part._w_sum > 1e-6).all():
                part.means.data = part._xw_sum / part._w_sum
                part.covs.data = (part._xxw_sum / part._w_sum - part.means**2).clamp(
                    min=_LEAST_VARIANCE
                )
            part._reset_cache()
        state.priors.data = (state._w_sum + 1e-6) / (state._w_sum + 1e-6).sum()
        state._reset_cache()
    counts = model._xw_sum + 1e-6 * model.edges.isfinite()
    model.edges.data = (counts / counts.sum(1, keepdim=True)).log()
    model._reset_cache()
