"""Nets with one hidden layer, as flat vectors: for harmony search, and many trained at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from hra.evidence.data import Indices
from hra.evidence.protocol import SettingValues
from networks.model import Array

_BATCH = 32


@dataclass(frozen=True)
class Shape:
    """Every method takes a vector of weights for each of several nets."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def size(self) -> int:
        return (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs

    def layers(self, nets: Array) -> tuple[Array, Array]:
        """Views, with the biases as their last rows."""
        cut = (self.inputs + 1) * self.hidden
        return (
            nets[:, :cut].reshape(len(nets), -1, self.hidden),
            nets[:, cut:].reshape(len(nets), -1, self.outputs),
        )

    def forward(self, nets: Array, values: Array) -> tuple[Array, Array]:
        first, second = self.layers(nets)
        hidden = np.tanh(values @ first[:, :-1] + first[:, -1:])
        return hidden, softmax(hidden @ second[:, :-1] + second[:, -1:], axis=-1)

    def loss(self, nets: Array, values: Array, labels: Indices) -> Array:
        """Mean cross-entropy."""
        right = self.forward(nets, values)[1][:, np.arange(len(labels)), labels]
        return np.asarray(-np.log(np.maximum(right, 1e-300)).mean(1))

    def gradient(self, nets: Array, values: Array, labels: Indices) -> Array:
        """Of the cross-entropy summed over the cases."""
        hidden, errors = self.forward(nets, values)
        errors[:, np.arange(len(labels)), labels] -= 1
        inner = errors @ self.layers(nets)[1][:, :-1].mT * (1 - hidden**2)
        parts = (values.T @ inner, inner.sum(1), hidden.mT @ errors, errors.sum(1))
        return np.hstack([part.reshape(len(nets), -1) for part in parts])

    def narrowed(self, sizes: Indices) -> Array:
        """For each size a mask that keeps the weights of so many hidden units."""
        masks = np.ones((len(sizes), self.size))
        for size, first, second in zip(sizes, *self.layers(masks), strict=True):
            first[:, size:] = second[size:-1] = 0
        return masks


@dataclass(frozen=True)
class NetTrainer:
    """For nets of one shape, on one set of cases."""

    shape: Shape
    values: Array
    labels: Indices
    settings: SettingValues
    random: np.random.Generator

    def search(self) -> tuple[Array, list[float]]:
        loss = partial(self.shape.loss, values=self.values, labels=self.labels)
        return harmony_search(loss, self.shape.size, self.settings, self.random)

    def descend(self, nets: Array, passes: int, progress: Callable[[float], object]) -> Array:
        """Back-propagation, at a rate for each case. A unit whose weights are all 0 stays idle."""
        nets, count, rate = nets.copy(), len(self.labels), self.settings["rate"]
        for number in range(passes):
            progress(number / passes)
            for batch in np.array_split(self.random.permutation(count), -(-count // _BATCH)):
                nets -= rate * self.shape.gradient(nets, self.values[batch], self.labels[batch])
        return nets


def harmony_search(
    loss: Callable[[Array], Array], size: int, settings: SettingValues, random: np.random.Generator
) -> tuple[Array, list[float]]:
    """The best vector within ±1, and the best loss after each improvisation."""
    memory = random.uniform(-1, 1, (settings["memory"], size))
    losses, best = np.concatenate([loss(net[None]) for net in memory]), []
    for _ in range(settings["improvisations"]):
        recalled = memory[random.integers(len(memory), size=size), np.arange(size)]
        recall, tune, step, fresh = random.random((4, size))
        recalled += (tune < settings["pitch_rate"]) * settings["step"] * (2 * step - 1)
        new = np.where(recall < settings["memory_rate"], recalled.clip(-1, 1), 2 * fresh - 1)
        if (new_loss := loss(new[None])[0]) < losses[worst := losses.argmax()]:
            memory[worst], losses[worst] = new, new_loss
        best.append(float(losses.min()))
    return memory[losses.argmin()], best
