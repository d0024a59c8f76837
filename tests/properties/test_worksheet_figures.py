"""Every figure of a nested worksheet moves its result, or is listed as not used."""

import copy

import pytest

WHY, FROM = {"reason": "made up"}, {"source": "made up"}


def figure(hep, **more):
    return {"description": "It", "hep": hep, **FROM, **more}


MODE = {"attributes": {"SF3": {"level": 1, **WHY}}, "recovery": 2, "recovery_reason": "made up"}
ANCHORS = [
    {"name": "Easy", "hep": 1e-4, "ratings": {"a": 9, "b": 8}, **FROM},
    {"name": "Hard", "hep": 0.1, "index": 2, **FROM},
]
HEART = {"task": "F", "conditions": {"2": {"share": 0.4, **WHY}}, **WHY}
LATENT = {"error": figure(0.03), "checks": [figure(0.1)], "every": 500, "tested_every": 90}
GROUP = [figure(0.01, error_factor=3), figure(0.02, median_factor=3, dependence="low")]
EVENTS = [
    {"heart": HEART},
    {"idheas_eca": {"tasks": [{"name": "T", "modes": {"understanding": MODE}}]}},
    {
        "slim": {
            "judgment": "j",
            "ratings": {"a": {"level": 3, **WHY}, "b": {"level": 4, **WHY}},
            "anchors": ANCHORS,
        }
    },
    {
        "counts": {"prior": "sacada action", "failures": 1, "opportunities": 20, **FROM},
        "error_factor": 3,
    },
    {
        "heart": HEART,
        "counts": {"prior": "heart", "failures": 1, "opportunities": 20, **FROM},
        "method": "counts",
        "error_factor": 3,
    },
    {"latent": LATENT},
    {
        "latent": LATENT
        | {"test": figure(0.1), "trains": 2, "dependence": "high", "dependence_reason": "so"}
    },
    {
        "steps": [
            {"description": "G", "fails_if": "all", "steps": GROUP},
            figure(0.001, error_factor=5),
        ]
    },
]


def doubled(entry):
    """Each copy in which one figure is twice as high, with that figure's key."""
    for key, value in entry.items() if isinstance(entry, dict) else enumerate(entry):
        is_nested = isinstance(value, dict | list)
        inner = (
            doubled(value) if is_nested else [] if isinstance(value, str) else [(key, 2 * value)]
        )
        for name, changed in inner:
            whole = copy.copy(entry)
            whole[key] = changed
            yield name, whole


def figures(event):
    return event.hep, event.distribution.percentile(5), event.distribution.percentile(95)


@pytest.mark.parametrize("event", EVENTS)
def test_a_figure_moves_the_result_or_is_listed_as_not_used(study, enter, event):
    study.judgments.start("j", ["a", "b"])
    study.judgments.compare("j", "a", "b", 2)
    before, changes = enter(H=event), list(doubled(event))
    assert changes
    for key, changed in changes:
        after = enter(H=changed)
        is_listed = any(field.endswith(key) for unused in after.unused for field in unused.fields)
        assert (figures(after) != pytest.approx(figures(before), rel=1e-9)) != is_listed, key
