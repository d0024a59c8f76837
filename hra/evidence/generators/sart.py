"""Situation awareness on the SART: a net from factors to its ten items, and an LSTM over time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.evidence import neural
from hra.evidence.data import Data, Indices, texts
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import outputs_of, require_shape, scaled, scaling
from hra.evidence.protocol import Cases, HeldOut, Learnt, Regressor, SettingValues, Training
from hra.evidence.questionnaire_items import SART_ITEMS, find_columns, sart_scales
from hra.evidence.settings import Choose, Count, Rate, Share
from hra.evidence.validation import folds_of
from networks.model import Array

_SUMS = ("demand", "supply", "understanding")
_HIDDEN, _MEMORY, _SHORTEST_RUN = (64, 32), 32, 4
_LOOK_EVERY, _PATIENCE, _GAIN = 50, 300, 0.995
_NO_LSTM = (
    f"There is no LSTM: it needs a column time or slice, and runs of {_SHORTEST_RUN} rows or more."
)


class _Net:
    """The paper's 64-32 net on these cases."""

    def __init__(self, torch: Any, values: Array, truth: Array, training: Training) -> None:
        self._torch, self._settings = torch, (settings := training.settings)
        self._values, self._targets = torch.tensor(values), torch.tensor(truth)
        self._spreads = torch.tensor(truth.std(0) + 1e-9)
        # A percentage error needs every answer above 0.
        self._is_relative = settings["loss"] == "percentage" and truth.min() > 0
        widths = (values.shape[1], *_HIDDEN, truth.shape[1])
        self.layers = neural.dense(torch, widths, torch.nn.ReLU, settings["dropout"])
        self.layers[-1].bias.data = torch.tensor(truth.mean(0))
        self.layers[-1].weight.data *= 0.1
        weights, biases = zip(*((each.weight, each.bias) for each in self.layers[::3]), strict=True)
        groups = [{"params": weights, "weight_decay": 2 * settings["decay"]}, {"params": biases}]
        self._optimiser = torch.optim.Adam(groups, settings["rate"], fused=True)

    def _error(self, values: Any, targets: Any) -> Any:
        gaps = self.layers(values) - targets
        return (gaps.abs() / targets if self._is_relative else (gaps / self._spreads) ** 2).mean()

    def descend(self, steps: int, progress: Callable[[float], object]) -> list[float]:
        def loss() -> object:
            batch = self._torch.randint(len(self._values), (self._settings["batch"],))
            return self._error(self._values[batch], self._targets[batch])

        return neural.descend(self._optimiser, loss, steps, progress)

    def best_length(self, values: Array, truth: Array) -> int:
        """It goes on until half as many steps again have brought nothing for these cases."""
        held, most = (
            (self._torch.tensor(values), self._torch.tensor(truth)),
            self._settings["iterations"],
        )
        done, best, least = 0, 0, np.inf
        while done < min(most, best + max(best // 2, _PATIENCE)):
            self.layers.train()
            self.descend(steps := min(_LOOK_EVERY, most - done), bool)
            done += steps
            self.layers.eval()
            if (error := self._error(*held).item()) < _GAIN * least:
                best, least = done, error
        return best or done


class Sart(Regressor):
    name = "sart"
    description = "The ten SART items and their index from factors; an LSTM forecasts over time"
    competes = True

    class Settings(Record):
        choose: Choose = "best"
        items: Annotated[str, Ask(metavar="COL,COL")] = Field(
            "", description="The ten columns, if their headings do not show them."
        )
        cuts: str = Field("", description="On the index, as 10,20. Without any, at its median.")
        classes: Annotated[str, Ask(separator=",")] = Field(
            "", description="From the lowest up, as lost,kept."
        )
        iterations: Count = Field(20_000, description="The most steps of training the net.")
        loss: Literal["squared", "percentage"] = Field(
            "squared", description="The paper's is the percentage error, which favours low answers."
        )
        batch: Count = Field(8, description="The cases in one step.")
        rate: Rate = 0.001
        dropout: float = Field(0.2, ge=0, lt=1, description="The share of units idle in a step.")
        decay: Share = Field(0.001, description="The L2 penalty on the weights.")
        lstm_iterations: Count = Field(300, title="LSTM steps", description="Of training the LSTM.")
        ahead: Count = Field(3, description="How many steps are forecast, up to 100.")

    def with_target(self, data: Data, target: str) -> Data:
        if data.find(target) or not _names_index(target):
            return data
        if not (items := find_columns(data, "SART").items):
            return data
        index = sart_scales(np.column_stack(list(map(data.measures, items))))["index"]
        cells = texts(["" if np.isnan(value) else repr(value) for value in index.tolist()])
        note = f"{target} is worked out from the ten items."
        return replace(data, cells={**data.cells, target: cells}, notes=(*data.notes, note))

    def outputs(self, data: Data, target: str, settings: SettingValues) -> list[str]:
        """The ten items if the table has them, or else the target alone."""
        if settings["items"]:
            named = [data.require(name.strip()) for name in settings["items"].split(",")]
            if len(set(named)) != len(SART_ITEMS):
                raise HraError(f"Name ten items, in this order: {listing(SART_ITEMS)}.")
            return named
        if not (items := find_columns(data, "SART").items):
            return [target]
        if not _names_index(target):
            problem = f"The target {target} is not that index."
            raise HraError(f"sart predicts the ten items and their index. {problem}")
        return items

    def repeats_outputs(self, column: str) -> bool:
        return fold(column) in _SUMS or fold(column).startswith("sart")

    def scales(self, outputs: Sequence[str], values: Array) -> dict[str, Array]:
        items = super().scales(outputs, values)
        if len(outputs) != len(SART_ITEMS):
            return items
        sums = sart_scales(values)
        return {"SART index": sums.pop("index"), **sums, **items}

    def fit(self, training: Training) -> Learnt:
        """How long to train is found on some of the people, held out."""
        truth, steps = training.labels, training.settings["iterations"]
        scale = scaling(training.values, to_range=True)
        values = scaled(scale, training.values)
        with neural.seeded_torch(training.seed, self.name) as torch:
            if len(folds := folds_of(training)) > 1:
                rest = np.concatenate(folds[1:])
                steps = _Net(torch, values[rest], truth[rest], training).best_length(
                    values[folds[0]], truth[folds[0]]
                )
            net = _Net(torch, values, truth, training)
            losses = net.descend(steps, training.progress)
            lstm = None if training.is_brief else self._lstm(torch, training, values)
        nets = {"layers": neural.dense_arrays(net.layers), "losses": losses, "lstm": lstm}
        about = {
            "outputs": training.classes,
            "limits": [truth.min(0), truth.max(0)],
            "steps": steps,
        }
        return scale | nets | about

    def _lstm(self, torch: Any, training: Training, values: Array) -> Learnt | None:
        """Two layers, from the factors so far to the next change in those that move in a run."""
        runs = [values[rows] for rows in _sequences(training.cases)]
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
            expected = head(lstm(padded[batch, :-1].nan_to_num())[0])
            return ((expected[known[batch]] - changes[batch][known[batch]]) ** 2).mean()

        rate, steps = 10 * training.settings["rate"], training.settings["lstm_iterations"]
        optimiser = torch.optim.Adam([*lstm.parameters(), *head.parameters()], rate)
        neural.descend(optimiser, loss, steps, lambda _: training.progress(1))
        layers = neural.lstm_arrays(lstm)
        return {"moving": moving, "layers": layers, "head": neural.dense_arrays(head)}

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        values = scaled(parameters, cases.values)
        items = neural.run_dense(parameters["layers"], values, neural.relu)
        require_shape(parameters["limits"], 2, items.shape[1])
        return items.clip(*parameters["limits"])

    def following(self, parameters: Learnt, run: Array) -> Array:
        """For each step of a run, the factors that the LSTM expects at the next."""
        lstm, expected = parameters["lstm"], run.copy()
        memory = neural.run_lstm(lstm["layers"], scaled(parameters, run))
        changes = neural.run_dense(lstm["head"], memory, np.asarray)
        expected[:, lstm["moving"]] += changes * np.take(parameters["spread"], lstm["moving"])
        # It has seen nothing beyond the training range, which may be the ends of a rating scale.
        return expected.clip(
            parameters["centre"], np.add(parameters["centre"], parameters["spread"])
        )

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        losses = parameters["losses"]
        steps = np.linspace(0, parameters["steps"], len(losses) + 1)[1:]
        curve = exhibit("Training loss", {"Iteration": steps, "Loss": losses}, plot=True)
        errors = [
            np.abs([self.following(fitted, run)[:-1] - run[1:], run[:-1] - run[1:]])
            for fold, fitted in held.folds
            if fitted["lstm"]
            for run in map(training.values[fold].__getitem__, _sequences(training.cases.take(fold)))
        ]
        if not errors or not parameters["lstm"]:
            return [curve, Exhibit(caption=_NO_LSTM)]
        moving = parameters["lstm"]["moving"]
        ours, unchanged = np.concatenate(errors, axis=1).mean(1)[:, moving]
        factors = np.array(training.cases.names)[moving]
        columns = {"Factor": factors, "LSTM": ours, "Expecting no change": unchanged}
        return [curve, exhibit("Mean absolute error one step ahead, held out", columns)]

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        def scales(chosen: Cases) -> dict[str, Array]:
            return self.scales(parameters["outputs"], outputs_of(self, parameters, chosen))

        now = exhibit("Predicted SART", {"Line": cases.rows.lines, **scales(cases)})
        if not parameters["lstm"] or len(cases.by_run()) != 1:
            return [now]
        run, ahead = cases.values, min(settings["ahead"], 100)
        for _ in range(ahead):
            run = np.vstack([run, self.following(parameters, run)[-1]])
        future = replace(cases.take(np.full(ahead, -1)), values=run[-ahead:])
        factors = {cases.names[i]: future.values[:, i] for i in parameters["lstm"]["moving"]}
        name, first = next(iter(scales(future).items()))
        forecast = {"Steps ahead": range(1, ahead + 1), **factors, name: first}
        return [now, exhibit("The LSTM's forecast, which is no evidence", forecast)]


def _names_index(target: str) -> bool:
    return any(word in fold(target) for word in ("sart", "index")) or fold(target) == "sa"


def _sequences(cases: Cases) -> list[Indices]:
    """The runs that have an order in time. One starts again where its column slice does."""
    runs = cases.by_run()
    if cases.time is None:
        if not cases.rows.find("slice"):
            return []
        slices = cases.rows.numbers("slice")
        starts = (np.flatnonzero(np.diff(slices[run]) != 1) + 1 for run in runs)
        runs = [part for parts in map(np.split, runs, starts) for part in parts]
    return [run for run in runs if len(run) >= _SHORTEST_RUN]
