"""Situation awareness on the SART: a net from the factors to its ten items, and an LSTM over
time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence import neural
from hra.evidence.data import Data
from hra.evidence.linear import scaled, scaling
from hra.evidence.protocol import (
    Cases,
    Exhibit,
    HeldOut,
    Parameters,
    Regressor,
    Settings,
    Training,
    exhibit,
)
from hra.evidence.questionnaire_items import SART_ITEMS, find_columns, sart_scales
from hra.evidence.soundness import require_shape
from networks.model import Array

_SUMS = ("demand", "supply", "understanding")
_HIDDEN, _MEMORY, _SHORTEST_RUN = (64, 32), 32, 4


class Sart(Regressor):
    name = "sart"
    description = "The ten SART items and their index from factors; an LSTM forecasts over time"
    defaults = {
        "items": "",
        "cuts": "",
        "classes": "",
        "iterations": 20_000,
        "batch": 8,
        "rate": 0.001,
        "dropout": 0.2,
        "decay": 0.001,
        "lstm_iterations": 300,
        "ahead": 3,
    }

    def outputs(self, data: Data, target: str, settings: Settings) -> list[str]:
        """The ten items if the table has them, or else the target alone."""
        if settings["items"]:
            named = [data.require(name.strip()) for name in settings["items"].split(",")]
            if len(set(named)) != len(SART_ITEMS):
                raise HraError(f"Name ten items, in this order: {listing(SART_ITEMS)}.")
            return named
        if not (found := find_columns(data, "SART").items):
            return [target]
        if not any(word in fold(target) for word in ("sart", "index")) and fold(target) != "sa":
            raise HraError(
                f"sart predicts the ten items and their index. The target {target} is not that "
                f"index."
            )
        return found

    def repeats_outputs(self, column: str) -> bool:
        return fold(column) in _SUMS or fold(column).startswith("sart")

    def scales(self, outputs: Sequence[str], values: Array) -> dict[str, Array]:
        each = super().scales(outputs, values)
        if len(outputs) != len(SART_ITEMS):
            return each
        sums = sart_scales(values)
        return {"SART index": sums.pop("index"), **sums, **each}

    def fit(self, training: Training) -> Parameters:
        settings, scale, truth = (
            training.settings,
            scaling(training.values, to_range=True),
            training.labels,
        )
        with neural.seeded_torch(training.seed, self.name) as torch:
            values, targets = torch.tensor(scaled(scale, training.values)), torch.tensor(truth)
            # The paper's loss is the percentage error, which needs every answer above 0.
            sizes = (
                targets if truth.min() > 0 else torch.tensor(truth.std(0) + 1e-9).expand_as(targets)
            )
            net = neural.dense(
                torch,
                (values.shape[1], *_HIDDEN, truth.shape[1]),
                torch.nn.ReLU,
                settings["dropout"],
            )
            net[-1].bias.data = torch.tensor(np.median(truth, axis=0))

            def loss() -> object:
                batch = torch.randint(len(values), (settings["batch"],))
                return ((net(values[batch]) - targets[batch]).abs() / sizes[batch]).mean()

            groups = [
                {
                    "params": [layer.weight for layer in net[::3]],
                    "weight_decay": 2 * settings["decay"],
                },
                {"params": [layer.bias for layer in net[::3]]},
            ]
            optimiser = torch.optim.Adam(groups, settings["rate"], fused=True)
            losses = neural.descend(optimiser, loss, settings["iterations"], training.progress)
            lstm = self._lstm(torch, training, scaled(scale, training.values))
        own = {"layers": neural.dense_arrays(net), "losses": losses, "lstm": lstm}
        return scale | own | {"outputs": training.classes, "limits": [truth.min(0), truth.max(0)]}

    def _lstm(self, torch: Any, training: Training, values: Array) -> Parameters | None:
        """Two layers, from all factors so far to the next change in those that move within a
        run."""
        runs = [values[own] for own in _sequences(training.cases)]
        moving = np.flatnonzero(sum(np.ptp(run, axis=0) for run in runs))
        if not len(moving):
            return None
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, runs)), True, np.nan)
        changes = padded.diff(dim=1)[..., moving]
        known = ~changes.isnan()
        lstm = torch.nn.LSTM(values.shape[1], _MEMORY, 2, batch_first=True, dtype=torch.float64)
        head = neural.dense(torch, (_MEMORY, len(moving)), torch.nn.Identity)

        def loss() -> object:
            batch = torch.randint(len(padded), (4 * training.settings["batch"],))
            found = head(lstm(padded[batch, :-1].nan_to_num())[0])
            return ((found[known[batch]] - changes[batch][known[batch]]) ** 2).mean()

        optimiser = torch.optim.Adam(
            [*lstm.parameters(), *head.parameters()], 10 * training.settings["rate"]
        )
        neural.descend(
            optimiser, loss, training.settings["lstm_iterations"], lambda _: training.progress(1)
        )
        return {
            "moving": moving,
            "layers": neural.lstm_arrays(lstm),
            "head": neural.dense_arrays(head),
        }

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        found = neural.run_dense(
            parameters["layers"], scaled(parameters, cases.values), lambda v: np.maximum(v, 0)
        )
        require_shape(parameters["limits"], 2, found.shape[1])
        return found.clip(*parameters["limits"])

    def following(self, parameters: Parameters, run: Array) -> Array:
        """For each step of a run, the factors that the LSTM expects at the next."""
        lstm, found = parameters["lstm"], run.copy()
        changes = neural.run_dense(
            lstm["head"], neural.run_lstm(lstm["layers"], scaled(parameters, run)), np.asarray
        )
        found[:, lstm["moving"]] += changes * np.take(parameters["spread"], lstm["moving"])
        return found

    def explain(self, training: Training, parameters: Parameters, held: HeldOut) -> list[Exhibit]:
        losses = parameters["losses"]
        steps = np.linspace(0, training.settings["iterations"], len(losses) + 1)[1:]
        found = [exhibit("Training loss", {"Iteration": steps, "Loss": losses}, True)]
        errors = [
            np.abs([self.following(fitted, run)[:-1] - run[1:], run[:-1] - run[1:]])
            for own, fitted in held.folds
            if fitted["lstm"]
            for run in (training.values[own][rows] for rows in _sequences(training.cases.take(own)))
        ]
        if not errors or not parameters["lstm"]:
            return [
                *found,
                Exhibit(
                    caption=(
                        f"There is no LSTM: it needs a column time or slice, and runs of "
                        f"{_SHORTEST_RUN} rows or more."
                    )
                ),
            ]
        moving = parameters["lstm"]["moving"]
        ours, unchanged = np.concatenate(errors, axis=1).mean(1)[:, moving]
        columns = {
            "Factor": np.array(training.cases.names)[moving],
            "LSTM": ours,
            "Expecting no change": unchanged,
        }
        return [*found, exhibit("Mean absolute error one step ahead, held out", columns)]

    def remarks(self, parameters: Parameters, cases: Cases, settings: Settings) -> list[Exhibit]:
        def scales(own: Cases) -> dict[str, Array]:
            return self.scales(parameters["outputs"], self.predict(parameters, own))

        found = [exhibit("Predicted SART", {"Line": cases.rows.lines, **scales(cases)})]
        if parameters["lstm"] and len(cases.by_run()) == 1:
            run, ahead = cases.values, min(settings["ahead"], 100)
            for _ in range(ahead):
                run = np.vstack([run, self.following(parameters, run)[-1]])
            future = replace(cases.take(np.full(ahead, -1)), values=run[-ahead:])
            factors = {cases.names[i]: future.values[:, i] for i in parameters["lstm"]["moving"]}
            name, first = next(iter(scales(future).items()))
            found.append(
                exhibit(
                    "The LSTM's forecast, which is no evidence",
                    {"Steps ahead": range(1, ahead + 1), **factors, name: first},
                )
            )
        return found


def _sequences(cases: Cases) -> list[np.typing.NDArray[np.int64]]:
    """The runs that have an order in time. One starts again where its column slice does."""
    runs = cases.by_run()
    if cases.time is None:
        if not cases.rows.find("slice"):
            return []
        slices = cases.rows.numbers("slice")
        runs = [
            part
            for own in runs
            for part in np.split(own, np.flatnonzero(np.diff(slices[own]) != 1) + 1)
        ]
    return [own for own in runs if len(own) >= _SHORTEST_RUN]
