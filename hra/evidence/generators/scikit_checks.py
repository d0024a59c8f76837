"""Whether the arrays of a stored scikit-learn model fit one another.

Its compiled parts follow sizes and indices without looking, and the rest broadcasts.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

TREE = "sklearn.tree._tree.Tree"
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


def is_sound(model: Any, width: int) -> bool:
    return all(
        _is_sound_tree(part, features) if _is_tree(part) else _is_sound_estimator(part)
        for part, features in _parts(model, width, set())
    )


def _is_tree(part: Any) -> bool:
    return f"{type(part).__module__}.{type(part).__name__}" == TREE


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
