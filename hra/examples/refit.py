"""Trains the generators that the examples ship, since the base install has no torch.

Run it after a change to a generator or to an example's data: python -m hra.examples.refit
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from hra.evidence.training import train
from hra.examples.catalogue import list_examples, module_of, package_of
from hra.examples.writing import FITTED, GIVEN


def refit() -> None:
    for name in (example.name for example in list_examples()):
        inputs = module_of(name, "inputs")
        if not hasattr(inputs, "TRAINING"):
            continue
        with TemporaryDirectory() as scratch:
            inputs.write_inputs(Path(scratch))
            data = Path(scratch, inputs.TRAINING["data"])
            fitted = train(**inputs.TRAINING | {"data": data}, synthetic=True)
        path = fitted.write(package_of(name) / GIVEN / FITTED, replace=True)
        print(f"{name}: AUC {fitted.card.metrics['auc']:.2f}, {path.stat().st_size >> 10} kB")


if __name__ == "__main__":
    refit()
