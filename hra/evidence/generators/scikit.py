"""The user's own scikit-learn classifier, trained afresh in each fold and stored with skops."""

import base64
import json
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.files import InputFile, check_unpacked, read_file
from hra.base.names import listing
from hra.base.records import Record
from hra.evidence.protocol import Cases, Generator, Learnt, Training
from networks.model import Array

TREE = "sklearn.tree._tree.Tree"
# Beyond what skops trusts of itself. Nothing else is ever loaded.
ALLOWED = (
    TREE,
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
)
# The axes of what estimators learn. Within one estimator, like names are of like size.
_AXES = {
    "support_": ("vectors",),
    "support_vectors_": ("vectors", "features"),
    "_dual_coef_": ("other classes", "vectors"),
    "_n_support": ("classes",),
    "_intercept_": ("pairs",),
    "_probA": ("pairs",),
    "_probB": ("pairs",),
    "_fit_X": ("samples", "features"),
    "_y": ("samples",),
    "theta_": ("classes", "features"),
    "feature_log_prob_": ("classes", "features"),
    "class_prior_": ("classes",),
    "class_log_prior_": ("classes",),
    "priors_": ("classes",),
    "means_": ("classes", "features"),
    "mean_": ("features",),
    "center_": ("features",),
    "scale_": ("features",),
    "min_": ("features",),
}
_SUPPORT_VECTORS = ("support_", "support_vectors_", "_dual_coef_", "_n_support", "_intercept_")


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
    """`Scikit(classifier)` takes one from Python. It is cloned, and so learns afresh.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> generator = hra.Scikit(GaussianNB())
    >>> survey = pd.read_csv("unsafe-behaviour/survey.csv")[["worker", "risk taking", "risk"]]
    >>> fitted = hra.train(generator, survey, "risk", "worker")
    """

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


def is_sound(model: Any, width: int) -> bool:
    """Its compiled parts follow sizes and indices without looking, and the rest broadcasts."""
    for part, features in _parts(model, width, set()):
        is_tree = f"{type(part).__module__}.{type(part).__name__}" == TREE
        if not (_is_sound_tree(part, features) if is_tree else _is_sound_estimator(part)):
            return False
    return True


def _parts(part: Any, width: int, seen: set[int]) -> Iterator[tuple[Any, int]]:
    """Every tree and estimator, with the number of inputs that it is given."""
    if id(part) in seen:
        return
    seen.add(id(part))
    members: Any = ()
    if isinstance(part, list | tuple):
        members = part
    elif isinstance(part, np.ndarray) and part.dtype == object:
        members = part.flat
    elif isinstance(part, dict):
        members = part.values()
    elif type(part).__module__.startswith("sklearn."):
        yield part, width
        members = getattr(part, "__dict__", {}).values()
        width = getattr(part, "n_features_in_", width)
    for member in members:
        yield from _parts(member, width, seen)


def _is_sound_tree(tree: Any, width: int) -> bool:
    inner, nodes = tree.children_left != -1, np.arange(tree.node_count)
    return 0 < tree.node_count <= tree.capacity and all(
        ((low <= values) & (values < high))[inner].all()
        for values, low, high in (
            (tree.children_left, nodes + 1, tree.node_count),
            (tree.children_right, nodes + 1, tree.node_count),
            (tree.feature, 0, min(width, tree.n_features)),
        )
    )


def _is_sound_estimator(estimator: Any) -> bool:
    learnt = getattr(estimator, "__dict__", {})
    if "n_features_in_" not in learnt:
        return True
    sizes = {"features": learnt["n_features_in_"]}
    if "classes_" in learnt:
        count = len(learnt["classes_"])
        sizes |= {"classes": count, "other classes": count - 1, "pairs": count * (count - 1) // 2}
    return (
        _axes_agree(learnt, sizes)
        and _is_whole_machine(learnt, sizes)
        and _layers_join(learnt, sizes)
        and _has_all_members(learnt)
    )


def _axes_agree(learnt: dict[str, Any], sizes: dict[str, int]) -> bool:
    """Adds to `sizes` the axes that it meets first."""
    axes = _AXES | {"var_": _AXES["theta_" if "theta_" in learnt else "mean_"]}
    if "_dual_coef_" not in learnt:
        # A selector of features has a support_ of another meaning.
        del axes["support_"]
        if "classes_" in learnt:
            axes |= {"coef_": ("scores", "features"), "intercept_": ("scores",)}
    elif not learnt.get("probability") or learnt["probability"] == "deprecated":
        del axes["_probA"], axes["_probB"]
    for name, labels in axes.items():
        if isinstance(array := learnt.get(name), np.ndarray) and array.ndim:
            pairs = zip(labels, array.shape, strict=False)
            if array.ndim != len(labels) or any(sizes.setdefault(a, n) != n for a, n in pairs):
                return False
    if "scores" not in sizes:
        return True
    return sizes["scores"] == (1 if sizes["classes"] == 2 else sizes["classes"])


def _is_whole_machine(learnt: dict[str, Any], sizes: dict[str, int]) -> bool:
    """A support vector machine has all its arrays, and each vector belongs to a class."""
    if not any(name in learnt for name in _SUPPORT_VECTORS[1:]):
        return True
    if not all(np.ndim(learnt.get(name, 0)) for name in _SUPPORT_VECTORS):
        return False
    counts = np.asarray(learnt["_n_support"])
    return bool(counts.min() >= 0 and counts.sum() == sizes.get("vectors"))


def _layers_join(learnt: dict[str, Any], sizes: dict[str, int]) -> bool:
    if "coefs_" not in learnt:
        return True
    widths = [sizes["features"], *(np.size(layer) for layer in learnt["intercepts_"])]
    shapes = [np.shape(layer) for layer in learnt["coefs_"]]
    is_joined = shapes == list(pairwise(widths))
    return is_joined and (len(widths), widths[-1]) == (learnt["n_layers_"], learnt["n_outputs_"])


def _has_all_members(learnt: dict[str, Any]) -> bool:
    """Boosting that weighs its members may stop early, and says nothing of how many are left."""
    count = learnt.get("n_estimators_", learnt.get("n_estimators"))
    if count is None or "estimators_" not in learnt or "estimator_weights_" in learnt:
        return True
    return bool(len(learnt["estimators_"]) == count)
