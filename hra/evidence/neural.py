"""Small neural nets: trained with torch, kept as arrays, and run without it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from scipy.special import expit

from hra.base.errors import HraError
from hra.evidence.linear import require_shape
from hra.evidence.protocol import Learnt
from networks.model import Array

LEARNING_POINTS = 40


@contextmanager
def seeded_torch(seed: int, generator: str) -> Iterator[Any]:
    """In one thread, so that a run repeats; and with the caller's own state put back."""
    torch = extra("torch", f"Training {generator}")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield torch
    finally:
        torch.set_num_threads(threads)


def dense(torch: Any, sizes: Sequence[int], activation: Any, dropout: float = 0) -> Any:
    layers = []
    for inputs, outputs in pairwise(sizes):
        layer = torch.nn.Linear(inputs, outputs, dtype=torch.float64)
        torch.nn.init.xavier_uniform_(layer.weight)
        torch.nn.init.zeros_(layer.bias)
        layers += [layer, activation(), torch.nn.Dropout(dropout)]
    return torch.nn.Sequential(*layers[:-2])


def descend(
    optimiser: Any, loss: Callable[[], Any], steps: int, progress: Callable[[float], object]
) -> list[float]:
    """The mean loss over each of some equal stretches of the steps."""
    losses = []
    for step in range(steps):
        if not step % 100:
            progress(step / steps)
        optimiser.zero_grad()
        (value := loss()).backward()
        optimiser.step()
        losses.append(value.item())
    return [float(part.mean()) for part in np.array_split(losses, min(steps, LEARNING_POINTS))]


def dense_arrays(net: Any) -> list[Learnt]:
    return [
        {"weights": e.weight.detach().numpy().T, "bias": e.bias.detach().numpy()} for e in net[::3]
    ]


def relu(values: Array) -> Array:
    return np.maximum(values, 0)


def run_dense(
    layers: Sequence[Learnt], values: Array, activation: Callable[[Array], Array]
) -> Array:
    for number, layer in enumerate(layers):
        require_shape(layer["weights"], values.shape[-1], len(layer["bias"]))
        values = (activation(values) if number else values) @ layer["weights"] + layer["bias"]
    return values


def lstm_arrays(lstm: Any) -> list[Learnt]:
    layers = ([part.detach().numpy() for part in layer] for layer in lstm.all_weights)
    return [{"input": a.T, "memory": b.T, "bias": c + d} for a, b, c, d in layers]


def run_lstm(layers: Sequence[Learnt], sequence: Array) -> Array:
    """The last layer's output at each step. The gates stand in torch's order."""
    for layer in layers:
        memory, outputs = np.array(layer["memory"]), []
        require_shape(layer["bias"], 4 * len(memory))
        require_shape(layer["input"], sequence.shape[-1], 4 * len(memory))
        require_shape(memory, len(memory), 4 * len(memory))
        hidden = cell = np.zeros(len(memory))
        for driven in sequence @ layer["input"] + layer["bias"]:
            enter, keep, new, leave = np.split(driven + hidden @ memory, 4)
            cell = expit(keep) * cell + expit(enter) * np.tanh(new)
            outputs.append(hidden := expit(leave) * np.tanh(cell))
        sequence = np.array(outputs)
    return sequence


def extra(module: str, needed_by: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise HraError(
            f"{needed_by} needs an extra. In the folder of hra's source, run: "
            'pip install --constraint constraints.txt ".[ml]"'
        ) from None
