"""A plant's numbers by the published formulas and brute force, without the product."""

import math
from itertools import product
from statistics import NormalDist

import numpy as np

from tests.properties.plants import SLICES, badness, node_of
from tests.properties.published import (
    CERTAIN,
    DEPENDENCE,
    MULTIPLIERS,
    NOMINAL_HEP,
    QUESTIONS,
    answered_level,
    level_at,
)

DEFAULT_FLOOR = 1e-5


def weights(plant, table):
    """Typed, or the eigenvector of the experts' weighted geometric mean."""
    parents = table["parents"]
    if "panel" in table:
        logs = np.zeros((len(parents), len(parents)))
        votes = {expert: plant["experts"][expert] for expert in table["panel"]}
        for expert, comparisons in table["panel"].items():
            for scores in comparisons:
                row, column = map(parents.index, scores)
                log_ratio = math.log(scores[parents[row]] / scores[parents[column]])
                logs[row, column] += log_ratio * votes[expert] / sum(votes.values())
        raw = np.linalg.matrix_power(np.exp(logs - logs.T), 64).sum(axis=1)
    else:
        raw = [table["inputs"]["weights"][parent] for parent in parents]
    return {parent: share / sum(raw) for parent, share in zip(parents, raw, strict=True)}


def _rated_prior(plant, typed):
    grades = plant["ratings"][plant["priors_from"]].values()
    share = sum(grade in (1, 2) for grade in grades) / len(grades)
    rest = (1 - share) / (1 - typed["bad"])
    return {state: share if state == "bad" else chance * rest for state, chance in typed.items()}


def _row(plant, name, table, given):
    """Proportional to the chance of each state, from the worst to the best."""
    nodes, inputs = plant["nodes"], table.get("inputs")
    grades = nodes[name]["grades"]
    if table["recipe"] == "table":
        row = next(each["row"] for each in table["rows"] if each["given"] == given)
        if name == plant["factor"] and plant["priors_from"]:
            row = _rated_prior(plant, row)
        return [row[state] for state in grades]
    if table["recipe"] == "noisy_or":
        causes = [inputs["causes"][parent].get(state, 0) for parent, state in given.items()]
        spared = math.prod(1 - cause for cause in [inputs["leak"], *causes])
        return [1 - spared, spared]
    shares = weights(plant, table)
    theirs = {parent: nodes[node_of(parent)]["grades"] for parent in given}
    bad = {parent: badness(theirs[parent], state) for parent, state in given.items()}
    if table["recipe"] == "anchored":
        middle = inputs.get("nominal", math.sqrt(inputs["best"] * inputs["worst"]))
        anchors = np.log([inputs["best"], middle, inputs["worst"]])
        fails = math.exp(np.interp(sum(shares[p] * bad[p] for p in given), [0, 0.5, 1], anchors))
        return [fails, 1 - fails]
    if table["recipe"] == "ranked":
        centre = sum(shares[p] * (theirs[p].index(given[p]) + 0.5) / len(theirs[p]) for p in given)
        normal = NormalDist(centre, math.sqrt(inputs["variance"]))
        return np.diff([normal.cdf(edge) for edge in np.linspace(0, 1, len(grades) + 1)])
    row = []
    for place in range(len(grades)):
        gaps = [shares[p] * (place - (1 - bad[p]) * (len(grades) - 1)) for p in given]
        distance = abs(sum(gaps)) if inputs["form"] == "relative" else sum(map(abs, gaps))
        row.append(math.exp(-inputs["r"] * distance))
    return row


def _unrolled(nodes):
    """Each instance of a node, its table, and the instances that are its parents."""
    for name, node in nodes.items():
        for at in range(SLICES) if node["dynamic"] else [None]:
            table = node["tables"].get("later" if at else "first", node["tables"]["first"])
            parents = []
            for parent in table["parents"]:
                if parent.endswith("@-1"):
                    parents.append(f"{name}@{at - 1}")
                else:
                    parents.append(f"{parent}@{at}" if nodes[parent]["dynamic"] else parent)
            yield (name if at is None else f"{name}@{at}"), table, parents


def beliefs(plant, wanted, findings, recorded):
    """Sums the whole joint distribution."""
    nodes, unrolled = plant["nodes"], list(_unrolled(plant["nodes"]))
    axes, factors = [instance for instance, _, _ in unrolled], []
    for instance, table, parents in unrolled:
        name, finding = node_of(instance), findings.get(instance)
        grades = nodes[name]["grades"]
        above = [nodes[node_of(parent)]["grades"] for parent in parents]
        givens = [dict(zip(table["parents"], states, strict=True)) for states in product(*above)]
        rows = np.array([_row(plant, name, table, given) for given in givens])
        rows /= rows.sum(axis=1, keepdims=True)
        if isinstance(finding, dict):
            rows *= [finding[state] for state in grades]
        elif finding in grades:
            rows *= [state == finding for state in grades]
        elif finding:
            rows[:] = [f"do({state})" == finding for state in grades]
        if instance in recorded:
            rows *= [recorded[instance][state] for state in grades]
        shape = [*map(len, above), len(grades)]
        factors += [rows.reshape(shape), [axes.index(each) for each in [*parents, instance]]]
    sums = np.einsum(*factors, [axes.index(wanted)])
    return dict(zip(nodes[node_of(wanted)]["grades"], sums / sums.sum(), strict=True))


def mean(figure, median_factor):
    sigma = math.log(median_factor or 1) / NormalDist().inv_cdf(0.95)
    return min(figure * math.exp(sigma**2 / 2), 1)


def spar_h(event):
    total = 0
    for part, nominal in NOMINAL_HEP.items():
        if part not in event:
            continue
        factors = [key for key in MULTIPLIERS if key.startswith(part) and key in event]
        multipliers = [MULTIPLIERS[factor][event[factor]] for factor in factors]
        composite = math.prod(multipliers)
        if composite != CERTAIN and sum(each > 1 for each in multipliers) >= 3:
            total += nominal * composite / (nominal * (composite - 1) + 1)
        else:
            total += nominal * composite
    return min(total, 1)


def _unrecovered(step):
    chance = mean(step["hep"], step["median_factor"])
    for each in step["recoveries"]:
        chance *= DEPENDENCE[each["dependence"]](mean(each["hep"], each["median_factor"]))
    return chance


def _by_method(plant, event):
    if event["method"] == "value":
        return mean(event["value"], event.get("median_factor"))
    if event["method"] == "spar_h":
        return spar_h(event)
    if event["method"] == "steps":
        return min(sum(map(_unrecovered, event["steps"])), 1)
    instance = f"{event['node']}@{event['slice']}" if "slice" in event else event["node"]
    findings = plant["cases"].get(event.get("scenario"), {}) | event["evidence"]
    # Nobody has said whether it uses the recording, so the higher figure counts.
    alternatives = (beliefs(plant, instance, findings, seen) for seen in ({}, plant["recorded"]))
    fails = event["fails"]
    return max(sum(chances[state] * fails[state] for state in fails) for chances in alternatives)


def _with_time(event, chance):
    available, required = event["window"] - event["delay"], event["decide"] + event["act"]
    sigma = math.hypot(event["required_sigma"], event["available_sigma"])
    if available < required:
        return 1
    is_a_factor = event["method"] == "spar_h" and event.get("time_counts") != "probability"
    if is_a_factor or not sigma:
        return chance
    late = math.erfc(math.log(available / required) / sigma / math.sqrt(2)) / 2
    return chance + (1 - chance) * late


def level_of(link):
    return link.get("dependence") or answered_level(*(link[question] for question in QUESTIONS))


def independent_hep(plant, name):
    event = plant["events"][name]
    chance = _by_method(plant, event)
    if "window" in event:
        chance = _with_time(event, chance)
    is_switched_off = event.get("origin") == "psa" and chance == 0
    return 0 if is_switched_off else max(chance, plant["floors"].get("floor", DEFAULT_FLOOR))


def hep(plant, name):
    event = plant["events"][name]
    level = level_at(event["position"], level_of(event)) if "after" in event else "zero"
    own = DEPENDENCE[level](independent_hep(plant, name))
    copies = [copy_hep(plant, r) for r in plant["psa"]["substitutions"] if r["copy"] == name]
    return max([own, *copies])


def copy_hep(plant, rule):
    """The PSA's figure, or its level applied to its parent's present HEP."""
    stated = plant["psa"]["basic"][rule["copy"]][plant["psa"]["model"]]
    return max(stated, DEPENDENCE[rule["level"]](hep(plant, rule["second"])))


def joint_hep(plant, heps, failing):
    """An error takes the strongest of its own dependence, those assessed among these, and the PSA's
    rule, unless the two errors of that have been assessed."""
    in_turn = {name: heps[name] for name in failing}
    for rule in plant["psa"]["substitutions"]:
        pair = {rule["first"], rule["second"]}
        if pair <= {*failing} and all({*each["events"]} != pair for each in plant["combinations"]):
            in_turn[rule["second"]] = max(in_turn[rule["second"]], copy_hep(plant, rule))
    for each in plant["combinations"]:
        if {*each["events"]} <= {*failing}:
            for position, link in enumerate(each["links"], 2):
                name = each["events"][position - 1]
                conditional = DEPENDENCE[level_at(position, level_of(link))]
                in_turn[name] = max(in_turn[name], conditional(independent_hep(plant, name)))
    joint = math.prod(in_turn.values())
    if len(failing) < 2:
        return joint
    floor = plant["floors"].get("joint_floor", DEFAULT_FLOOR)
    return max(joint, min(floor, *(heps[name] for name in failing)))


def total(plant, heps):
    psa = plant["psa"]
    chances = {name: figures[psa["model"]] for name, figures in psa["basic"].items()} | heps
    result = 0
    for cut_set in psa["cut_sets"]:
        failing = {name for name, fails in cut_set.items() if fails}
        succeeding = cut_set.keys() - failing
        result += (
            joint_hep(plant, heps, failing & heps.keys())
            * math.prod(chances[name] for name in failing - heps.keys())
            * math.prod(1 - chances[name] for name in succeeding)
        )
    return result


def figures(plant):
    heps = {name: hep(plant, name) for name in plant["events"]}
    joints = {
        f"joint HEP of {' > '.join(each['events'])}": joint_hep(plant, heps, each["events"])
        for each in plant["combinations"]
    }
    singles = {f"HEP of {name}": value for name, value in heps.items()}
    return singles | joints | {"total": total(plant, heps)}
