"""An operator's coming failure, from process logs: a left-to-right HMM with Gaussian mixtures."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import logsumexp

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.evidence.adverse import adverse_class
from hra.evidence.data import Mask
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import require_shape, scaled, scaling
from hra.evidence.neural import extra, seeded_torch
from hra.evidence.protocol import Cases, Generator, HeldOut, Learnt, SettingValues, Training
from hra.evidence.settings import Choose, Count, Share
from networks.inference import Engine
from networks.model import Array, Instance, Model, Node

_LEAST_LOG, _RUNS_AT_ONCE = -700, 256
# Of component scores with variance 1. It keeps a Gaussian from closing in on a few cases.
_LEAST_VARIANCE = 0.01
_DOUBT = 1e-12
# Smaller risks differ only by how far the readings lie from a state that nobody is in.
_LEAST_RISK = 0.05


def state_likelihoods(parameters: Learnt, scores: Array) -> Array:
    means, variances = np.array(parameters["means"]), np.array(parameters["variances"])
    require_shape([means, variances], 2, len(parameters["start"]), means.shape[1], scores.shape[1])
    require_shape(parameters["mixtures"], *means.shape[:2])
    squares = (scores[:, None, None] - means) ** 2 / variances + np.log(2 * np.pi * variances)
    logs = np.asarray(logsumexp(-squares.sum(-1) / 2, axis=-1, b=parameters["mixtures"]))
    return np.asarray(np.exp(np.maximum(logs - logs.max(1, keepdims=True), _LEAST_LOG)))


def hidden_model(parameters: Learnt, slices: int) -> Model:
    start, steps = np.array(parameters["start"]), np.array(parameters["transitions"])
    states = tuple(map(str, range(len(start))))
    return Model([Node("state", states, start, (), "dynamic", ("state",), steps)], slices)


def filtered(parameters: Learnt, runs: list[Array]) -> list[Array]:
    """For each run of component scores, the probability of each state given all up to then."""
    by_run: list[Array] = []
    for first in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[first : first + _RUNS_AT_ONCE]
        length = max(map(len, batch))
        likelihoods = np.ones((length, len(batch), len(parameters["start"])))
        for number, run in enumerate(batch):
            likelihoods[: len(run), number] = state_likelihoods(parameters, run)
        findings = {Instance("state", t): values for t, values in enumerate(likelihoods)}
        engine = Engine(hidden_model(parameters, length))
        answer = engine.posteriors(findings, list(findings), length, "filter")
        beliefs = np.stack([answer.values[instance] for instance in findings], axis=1)
        by_run += [values[: len(run)] for values, run in zip(beliefs, batch, strict=True)]
    return by_run


def by_class(parameters: Learnt, beliefs: Array) -> Array:
    risk = beliefs[:, parameters["failure_state"]].clip(parameters.get("least", 0), 1)
    return np.column_stack([1 - risk, risk] if parameters["failure"] else [risk, 1 - risk])


def _principal_components(values: Array, count: int) -> Learnt:
    """The projection gives scores of variance 1. Each component's largest loading is positive."""
    scale = scaling(values)
    _, singular, directions = np.linalg.svd(scaled(scale, values), full_matrices=False)
    deviations = singular[singular > 1e-6 * singular[0]][:count] / np.sqrt(len(values))
    directions = directions[: len(deviations)]
    largest = directions[np.arange(len(directions)), np.abs(directions).argmax(1)]
    directions *= np.sign(largest)[:, None]
    return scale | {"projection": directions.T / deviations, "loadings": directions.T * deviations}


class OperatorFailure(Generator):
    name = "operator-failure"
    description = "A coming failure from process and alarm logs, by a filtered Gaussian-mixture HMM"
    accumulates = True
    competes = True

    class Settings(Record):
        choose: Choose = "best"
        failure: str = Field("", description="Which class it is, if no name shows that.")
        components: Count = Field(4, description="How many principal components the HMM sees.")
        states: int = Field(3, ge=2, description="How many hidden states. The last is the failure.")
        gaussians: Count = Field(3, description="How many make up each state.")
        rounds: Count = Field(30, description="The most rounds of training.")
        threshold: Share = Field(0.5, description="The risk from which the card counts a warning.")

    def fit(self, training: Training) -> Learnt:
        settings = training.settings
        failure = adverse_class(training, "failure", self.name)
        if failure is None:
            classes = listing(training.classes)
            raise HraError(f"Say which of {classes} is the failure: --set failure=CLASS.")
        hmm = _principal_components(training.values, settings["components"])
        runs = self._runs(hmm, training.cases)
        if min(map(len, runs)) < settings["states"] or not hmm["projection"].size:
            raise HraError(
                f"{self.name} needs runs over time in which something varies. "
                f"Each needs at least as many rows as there are states ({settings['states']})."
            )
        fails = [training.labels[run] == failure for run in training.cases.by_run()]
        hmm |= _baum_welch(runs, fails, training)
        beliefs = np.concatenate(filtered(hmm, runs))
        # One case's worth of doubt keeps a state that is never visited from being picked.
        rates = beliefs[training.labels == failure].sum(0) / (beliefs.sum(0) + 1)
        states = {"failure": failure, "failure_state": int(rates.argmax()), "rates": rates}
        return hmm | states | {"least": _LEAST_RISK}

    def _runs(self, parameters: Learnt, cases: Cases) -> list[Array]:
        scores = scaled(parameters, cases.values) @ parameters["projection"]
        return [scores[run] for run in cases.by_run()]

    def _states(self, parameters: Learnt, cases: Cases) -> Array:
        return np.concatenate(filtered(parameters, self._runs(parameters, cases)))

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        return by_class(parameters, self._states(parameters, cases))

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        failure, loadings = parameters["failure"], np.array(parameters["loadings"])
        steps = {f"→ {n}": to for n, to in enumerate(np.array(parameters["transitions"]).T, 1)}
        states = {"State": range(1, len(steps) + 1), **steps}
        caption = (
            f"Hidden states; {parameters['failure_state'] + 1} is the failure state, "
            f"which stands for the class {training.classes[failure]}"
        )
        order = np.argsort(-(loadings**2).sum(1), kind="stable")
        components = {f"Component {n}": column[order] for n, column in enumerate(loadings.T, 1)}
        return [
            exhibit(caption, {**states, "Share labelled failure": parameters["rates"]}),
            exhibit("Loadings", {"Input": np.array(training.cases.names)[order], **components}),
            self._warnings(training, held.predictions[:, failure], failure),
        ]

    def _warnings(self, training: Training, risk: Array, failure: int) -> Exhibit:
        """A run fails where its label first says so; at its end, if the label holds throughout."""
        cases, leads, false, failing = training.cases, [], 0, 0
        time = np.arange(len(cases)) if cases.time is None else cases.time
        for run in (runs := cases.by_run()):
            warned = run[risk[run] >= training.settings["threshold"]]
            failed = run[training.labels[run] == failure]
            if not len(failed):
                false += bool(len(warned))
                continue
            failing += 1
            if len(warned):
                moment = failed[-1] if len(failed) == len(run) else failed[0]
                leads.append(time[moment] - time[warned[0]])
        early, unit = [lead for lead in leads if lead > 0], "rows" if cases.time is None else "s"
        figures: dict[str, Any] = {
            "Runs that failed": failing,
            "Of those, warned of in time": len(early),
            f"Median warning time, {unit}": float(np.median(early)) if early else None,
            f"Shortest warning time, {unit}": float(min(early)) if early else None,
            "Runs that did not fail": len(runs) - failing,
            "Of those, warned of falsely": false,
        }
        columns = {"Figure": list(figures), "Value": list(figures.values())}
        return exhibit("How early it warns, held out", columns)

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        curves = {"Line": cases.rows.lines} if cases.time is None else {"Seconds": cases.time}
        for number, belief in enumerate(self._states(parameters, cases).T):
            mark = " (failure)" if number == parameters["failure_state"] else ""
            curves[f"state {number + 1}{mark}"] = belief
        caption = "The filtered probability of each hidden state"
        return [exhibit(caption, curves, True, "Probability")]


def _baum_welch(runs: list[Array], fails: list[Mask], training: Training) -> Learnt:
    """pomegranate works out the counts. The last state is kept for rows labelled as failure."""
    count, rounds = training.settings["states"], training.settings["rounds"]
    with seeded_torch(training.seed, OperatorFailure.name) as torch:
        model = _first_guess(torch, runs, fails, training)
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


def _first_guess(torch: Any, runs: list[Array], fails: list[Mask], training: Training) -> Any:
    """From equal stretches of each run, one for each state that it reaches."""
    from sklearn.mixture import GaussianMixture

    needed_by = f"Training {OperatorFailure.name}"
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


def _allowed(fails: Mask, count: int) -> Array:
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
