"""The user's own scikit-learn classifier, trained afresh in each fold and stored with skops."""

import base64
import json
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.files import InputFile, check_unpacked, read_file
from hra.base.names import listing
from hra.base.records import Record
from hra.evidence.generators.scikit_checks import TREE, is_sound
from hra.evidence.protocol import Cases, Generator, Learnt, Training
from networks.model import Array

# Beyond what skops trusts of itself. Nothing else is ever loaded.
ALLOWED = (
    TREE,
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
)


def _reaching_out(schema: bytes) -> set[str]:
    """skops trusts every estimator. But a text vectoriser opens the files that it is given, and a
    cache on disk is one of pickles."""
    reaching = set()

    def look(node: dict[str, Any]) -> dict[str, Any]:
        if str(node.get("__module__")).startswith("sklearn.feature_extraction"):
            reaching.add(str(node.get("__class__")))
        for key, value in node.items():
            if key.split("__")[-1] == "memory" and value.get("content") != "null":
                reaching.add("a cache on disk")
        return node

    json.loads(schema, object_hook=look)
    return reaching


def _load(content: bytes, origin: str) -> Any:
    from skops import io

    try:
        with ZipFile(BytesIO(content)) as archive:
            check_unpacked(InputFile(Path(origin), content), archive)
            reaching = _reaching_out(archive.read("schema.json"))
        refused = sorted(reaching | set(io.get_untrusted_types(data=content)) - set(ALLOWED))
        model = None if refused else io.loads(content, trusted=list(ALLOWED))
    except Exception as error:
        raise HraError(
            f"{origin} cannot be read as a skops file ({error!r}). A pickle is never read."
        ) from None
    if refused:
        raise HraError(
            f"{origin} holds {listing(refused, 3, 90)}, which hra does not load. "
            "Choose another classifier, or bring its predictions as a table."
        )
    return model


@lru_cache(maxsize=1)
def _stored(text: str, width: int) -> Any:
    model = _load(base64.b64decode(text), "The classifier")
    if not is_sound(model, width):
        raise HraError("An array or a tree of the fitted classifier is damaged. Train it again.")
    return model


class Scikit(Generator):
    """`Scikit(classifier)` takes one from Python. It is cloned, and so learns afresh."""

    name = "scikit-learn"
    description = "Any scikit-learn classifier, by its name or from a skops file"

    class Settings(Record):
        model: str = Field("RandomForestClassifier", description="A name, or a .skops file.")
        parameters: str = Field("", description='The classifier\'s, in JSON: {"max_depth": 4}.')

    def __init__(self, classifier: Any = None) -> None:
        self._classifier = classifier
        if classifier is not None:
            self.defaults = {"model": " ".join(repr(classifier).split())}

    def _chosen(self, name: str) -> Any:
        from sklearn.utils import all_estimators

        if self._classifier is not None:
            return self._classifier
        if name.lower().endswith(".skops"):
            return _load(read_file(name).content, name)
        if name not in (known := dict(all_estimators("classifier"))):
            raise HraError(f"scikit-learn has no classifier {name}. Name one, or a .skops file.")
        return known[name]()

    def fit(self, training: Training) -> Learnt:
        from sklearn.base import clone
        from skops import io

        name, stated = training.settings["model"], training.settings["parameters"]
        try:
            model = clone(self._chosen(name)).set_params(**json.loads(stated or "{}"))
            defaults = model.get_params()
            unseeded = (k for k, v in defaults.items() if k.endswith("random_state") and v is None)
            caches = dict.fromkeys(k for k in defaults if k.split("__")[-1] == "memory")
            model.set_params(**dict.fromkeys(unseeded, training.seed), **caches)
            model.fit(training.values, training.labels)
        except HraError:
            raise
        except (TypeError, ValueError) as error:
            raise HraError(
                f'{name} cannot be trained: {error} Its parameters are JSON, as {{"max_depth": 4}}.'
            ) from None
        if not hasattr(model, "predict_proba"):
            raise HraError(
                f"{name} gives no probabilities. Choose a classifier that has predict_proba."
            )
        return {"skops": base64.b64encode(io.dumps(model, compression=8)).decode()}

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        model = _stored(parameters["skops"], cases.values.shape[1])
        try:
            return np.asarray(model.predict_proba(cases.values))
        except (IndexError, ValueError) as error:
            raise HraError(f"The classifier cannot predict these cases: {error}") from None
