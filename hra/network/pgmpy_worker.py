"""Puts a question to pgmpy. As a program, it answers each line of its input with a line."""

import json
import signal
import sys
import warnings
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

# For each node its parents, and its table with the axes (parents, node).
Tables = Mapping[str, tuple[Sequence[str], NDArray[np.float64]]]

# pgmpy loads these for its learning and its other back end, which takes most of its four seconds.
_UNUSED = (
    "torch",
    "pyro",
    "sklearn",
    "scipy",
    "pandas",
    "statsmodels",
    "joblib",
    "huggingface_hub",
)


def pgmpy_model(tables: Tables, states: Mapping[str, Sequence[object]]) -> Any:
    # It warns, on import, of changes to parts that are not used here.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(tables)
    for node, (parents, values) in tables.items():
        model.add_edges_from((parent, node) for parent in parents)
        *sizes, size = values.shape
        names = {name: list(states[name]) for name in (node, *parents)}
        columns = values.reshape(-1, size).T
        model.add_cpds(TabularCPD(node, size, columns, list(parents), sizes, names))
    return model


def question(tables: Tables, target: str, findings: Mapping[str, int], order: Sequence[str]) -> str:
    """One line of JSON. The nodes are eliminated in that `order`."""
    packed = {
        node: (parents, values.shape, b64encode(values.astype("<f8").tobytes()).decode())
        for node, (parents, values) in tables.items()
    }
    return json.dumps([packed, target, findings, order])


def _elimination() -> Any:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.inference import VariableElimination

    return VariableElimination


def answer(line: str) -> str:
    """The target's posterior, as one line of JSON."""
    packed, target, findings, order = json.loads(line)
    tables = {
        node: (parents, np.frombuffer(b64decode(values), "<f8").reshape(shape))
        for node, (parents, shape, values) in packed.items()
    }
    states = {node: range(values.shape[-1]) for node, (_, values) in tables.items()}
    peer = _elimination()(pgmpy_model(tables, states))
    with np.errstate(all="ignore"):
        posterior = peer.query([target], findings, None, order, show_progress=False)
    return json.dumps(posterior.values.tolist())


class _Absent(type):
    """Any name of a library that is left out. It can be imported and named, but never called."""

    def __getattr__(cls, name: str) -> type:
        return _absent(name)

    def __call__(cls, *_: object, **__: object) -> None:
        raise RuntimeError(f"pgmpy needs {cls.__name__}, which was left out.")


def _absent(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return _Absent(name, (), {})


class _LeavingOut(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        is_unused = name.partition(".")[0] in _UNUSED
        return ModuleSpec(name, self, is_package=True) if is_unused else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _absent


def main() -> None:
    # Ctrl-C is for the program that asks. This one ends with its input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout, sys.stderr
    sys.meta_path.insert(0, _LeavingOut())
    _elimination()
    for line in sys.stdin:
        print(answer(line), file=answers, flush=True)


if __name__ == "__main__":
    main()
