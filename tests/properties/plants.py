"""Draws a plant: the plain description of a whole study, which `building.build` turns into one.

The order of a dict or a list means nothing, and that of a tuple does. Every name is a placeholder,
such as `node1` or `event0`, which `disguises.renamed` can replace. States run from `bad` to `fine`,
and every table makes a worse parent give a worse child.

Numbers come from short lists. Hypothesis mixes the constants of all loaded modules into wide
ranges, so the examples would otherwise change with the code under test.
"""

from itertools import combinations, product

from hypothesis import strategies as st

from tests.properties.published import CERTAIN, DEPENDENCE, LEVELS, MULTIPLIERS, QUESTIONS

METHODS = ("value", "spar_h", "steps", "network")
ORIGINS = {f"event{n}": origin for n, origin in enumerate((*METHODS, "spreadsheet", "psa"))}
TIMES = ("window", "delay", "decide", "act")
SLICES, SLICE_MINUTES = 3, 5
RATED = "node0"


def one_of(*values):
    return st.sampled_from(values)


def some_of(values, fewest, most):
    return st.lists(st.sampled_from(list(values)), min_size=fewest, max_size=most, unique=True)


heps = one_of(0.01, 0.003, 0.04, 0.2, 0.6, 2e-4, 3e-6)
either = st.booleans()
rarely = one_of(False, False, False, True)


def badness(states, state):
    """From 1 for the worst of these states to 0 for the best."""
    order = [each for each in ("fine", "fair", "bad") if each in states]
    return order.index(state) / (len(order) - 1)


def node_of(instance):
    return instance.partition("@")[0]


@st.composite
def typed_rows(draw, states, parents):
    least, most = draw(one_of(0.02, 0.001, 0.2)), draw(one_of(0.3, 0.45, 0.8))
    fair_share = draw(one_of(0.5, 0.8)) if "fair" in states else 0
    pulls = {parent: draw(one_of(1, 2, 5)) for parent in parents}
    rows = []
    for combination in product(*parents.values()):
        given = dict(zip(parents, combination, strict=True))
        pull = sum(pulls[parent] * badness(parents[parent], given[parent]) for parent in parents)
        bad = least + (most - least) * pull / (sum(pulls.values()) or 1)
        row = {"bad": bad, "fair": (1 - bad) * fair_share, "fine": (1 - bad) * (1 - fair_share)}
        rows.append({"given": given, "row": {state: row[state] for state in states}})
    return rows


@st.composite
def answers(draw, parents):
    """One expert's comparisons. Each gives two parents a score, and they nearly agree."""
    scores = {parent: draw(one_of(1, 2, 3)) for parent in parents}
    return [
        {first: scores[first] * draw(one_of(1, 1.25)), second: scores[second]}
        for first, second in combinations(parents, 2)
    ]


SPREADS = {
    "table": (
        {"table": "sample size 20"},
        {"table": "error factor 5 on bad"},
        {"table": "error factor 3"},
    ),
    "r_index": ({"r": "1 to 3"}, {"r": "error factor 2"}),
    "ranked": ({"variance": "error factor 2"},),
    "anchored": ({"best": "error factor 10"}, {"worst": "sample size 30"}),
}


@st.composite
def tables(draw, states, parents, uncertain, all_typed):
    """`parents` gives the states of each."""
    recipes = ["table", "r_index", "ranked"] if parents else ["table"]
    if parents and len(states) == 2:
        recipes += ["anchored", "noisy_or"]
    recipe = "table" if all_typed else draw(one_of(*recipes))
    table = {"recipe": recipe, "parents": list(parents), "uncertainty": {}}
    if uncertain and recipe in SPREADS and draw(either):
        # Ratings can leave a prior with no rarest state, so its spread names one.
        table["uncertainty"] |= draw(one_of(*SPREADS[recipe][: None if parents else 2]))
    if recipe == "table":
        return table | {"rows": draw(typed_rows(states, parents))}
    if recipe == "noisy_or":
        causes = {parent: {"bad": draw(one_of(0.1, 0.5))} for parent in parents}
        return table | {"inputs": {"causes": causes, "leak": draw(one_of(0.01, 0.1))}}
    if recipe == "r_index":
        table["inputs"] = {"r": draw(one_of(2, 1.5)), "form": draw(one_of("relative", "absolute"))}
    elif recipe == "ranked":
        table["inputs"] = {"variance": draw(one_of(0.05, 0.2))}
    else:
        table["inputs"] = {"best": draw(one_of(0.001, 0.004)), "worst": draw(one_of(0.5, 0.2))}
        table["inputs"] |= draw(one_of({}, {"nominal": 0.02}))
    if len(parents) == 1 or draw(rarely):
        table["inputs"]["weights"] = {parent: draw(one_of(1, 2, 5)) for parent in parents}
        return table
    panel = draw(some_of(["expert0", "expert1", "expert2"], 1, 3))
    table["panel"] = {expert: draw(answers(parents)) for expert in panel}
    if not uncertain:
        table["uncertainty"]["weights"] = "fixed"
    return table


@st.composite
def networks(draw, uncertain, all_typed):
    is_dynamic, nodes = draw(either), {}
    for number in range(draw(st.integers(3, 4))):
        name, states = f"node{number}", draw(one_of(("bad", "fine"), ("bad", "fair", "fine")))
        above = draw(some_of(nodes, 1 if number > 1 else 0, 3)) if nodes else []
        parents = {parent: nodes[parent]["states"] for parent in above}
        repeats = is_dynamic and number > 0 and (number == 2 or draw(either))
        repeats = repeats or any(nodes[parent]["dynamic"] for parent in above)
        # `states` is the order in the file, and `grades` that from worst to best.
        node = {"states": states, "grades": states, "dynamic": repeats}
        node["tables"] = {"first": draw(tables(states, parents, uncertain, all_typed))}
        if repeats and len(parents) < 3 and not draw(rarely):
            remembering = parents | {f"{name}@-1": states}
            node["tables"]["later"] = draw(tables(states, remembering, uncertain, all_typed))
        nodes[name] = node
    for name, node in nodes.items():
        if name != RATED and not _order_has_meaning(nodes, name):
            node["states"] = list(node["states"])
    return nodes


def _order_has_meaning(nodes, name):
    """Every recipe but a typed table reads states as running from worst to best."""
    return any(
        table["recipe"] != "table" and (child == name or name in table["parents"])
        for child, node in nodes.items()
        for table in node["tables"].values()
    )


@st.composite
def instances(draw, nodes, name):
    return f"{name}@{draw(st.integers(0, SLICES - 1))}" if nodes[name]["dynamic"] else name


@st.composite
def findings(draw, nodes, names):
    """States, interventions and likelihoods on some of these nodes."""
    drawn = {}
    for name in draw(some_of(names, 0, 2)):
        states = nodes[name]["states"]
        state = draw(one_of(*states))
        likelihood = {each: draw(one_of(0.5, 0.1, 0.9)) for each in states}
        drawn[draw(instances(nodes, name))] = draw(one_of(state, f"do({state})", likelihood))
    return drawn


@st.composite
def worksheets(draw):
    fields = {}
    for part in draw(one_of(["action"], ["diagnosis"], ["diagnosis", "action"])):
        fields[part] = True
        for factor in draw(some_of((key for key in MULTIPLIERS if key.startswith(part)), 0, 4)):
            levels = [name for name, value in MULTIPLIERS[factor].items() if value != CERTAIN]
            fields[factor] = draw(one_of(*levels))
    return fields


@st.composite
def steps(draw):
    def figure():
        return {"hep": draw(heps), "median_factor": draw(one_of(None, None, 3))}

    def recovery():
        return figure() | {"dependence": draw(one_of(*LEVELS))}

    return [
        figure() | {"recoveries": [recovery() for _ in range(draw(st.integers(0, 2)))]}
        for _ in range(draw(st.integers(1, 3)))
    ]


@st.composite
def method_fields(draw, method, nodes):
    if method == "value":
        return {"value": draw(heps)} | draw(one_of({}, {"median_factor": 3}))
    if method == "spar_h":
        return draw(worksheets())
    if method == "steps":
        return {"steps": draw(steps())}
    node = draw(one_of(*reversed(list(nodes)[2:])))
    fails = {"bad": draw(one_of(0.1, 0.5, 1)), "fair": 0.02, "fine": draw(one_of(0.001, 0))}
    fields = {"node": node, "fails": {state: fails[state] for state in nodes[node]["states"]}}
    if nodes[node]["dynamic"]:
        fields["slice"] = draw(st.integers(0, SLICES - 1))
    if draw(either):
        fields["scenario"] = "case0"
    # The saved case speaks of other nodes, so the two cannot rule each other out.
    return fields | {"evidence": draw(findings(nodes, ["node1", *list(nodes)[3:]]))}


@st.composite
def timelines(draw):
    return {
        "window": draw(one_of(30, 60, 22, 600, 12)),
        "delay": draw(one_of(5, 0)),
        "decide": draw(one_of(5, 2)),
        "act": draw(one_of(8, 3)),
        "required_sigma": draw(one_of(0.3, 0.6, 0)),
        "available_sigma": draw(one_of(0, 0.2)),
    }


@st.composite
def dependences(draw):
    if draw(either):
        # All four answers count only with the same crew, and errors that are not close in time.
        answered = (not draw(rarely), draw(rarely), draw(either), draw(either))
        return dict(zip(QUESTIONS, answered, strict=True))
    return {"dependence": draw(one_of(*LEVELS))}


@st.composite
def events(draw, method, nodes, earlier):
    event = {"method": method} | draw(method_fields(method, nodes))
    if draw(rarely):
        event = draw(method_fields(draw(one_of(*METHODS[:3])), nodes)) | event
    if not draw(rarely):
        event |= draw(timelines())
        if not any(key.endswith("_time") for key in event) and draw(rarely):
            event["time_counts"] = "probability"
    if earlier and draw(either):
        event |= {"after": draw(one_of(*earlier)), "position": draw(one_of(2, 3, 4))}
        event |= draw(dependences())
    return event | draw(one_of({}, {"error_factor": 5}, {"error_factor": 10}))


@st.composite
def registers(draw, nodes):
    """An event by each method, one from a spreadsheet and one from the PSA, in order of time."""
    register = {}
    for name, origin in draw(st.permutations(list(ORIGINS.items()))):
        if origin in METHODS:
            register[name] = draw(events(origin, nodes, list(register)))
            continue
        event = register[name] = {"origin": origin, "method": "value", "value": draw(heps)}
        if origin == "spreadsheet":
            event |= draw(one_of({}, {"error_factor": 3})) | {"marked_independent": draw(either)}
        else:
            event |= draw(one_of({}, {"error_factor": 3}, {"beta": 500}, {"value": 0.0}))
    return register


@st.composite
def assessed_combinations(draw, register):
    """Each begins with an error that has no dependence of its own."""
    in_time, assessed = list(register), []
    for _ in range(draw(st.integers(1, 2))):
        first = draw(one_of(*(name for name in in_time[:-1] if "after" not in register[name])))
        later = draw(some_of(in_time[in_time.index(first) + 1 :], 1, 3))
        members = {first, *later}
        if all(members != {*each["events"]} for each in assessed):
            links = tuple(draw(dependences()) for _ in later)
            assessed.append({"events": tuple(sorted(members, key=in_time.index)), "links": links})
    return assessed


@st.composite
def psas(draw, register, assessed):
    """A cut set says of each of its events whether it fails. Its model type is the `model`."""
    model = draw(one_of("RANDOM", "FIRE"))
    figures = {"part0": draw(one_of(0.1, 1.5)), "part1": 0.02, "part2": 0.3}
    figures |= {name: draw(heps) for name in register} | {"event5": register["event5"]["value"]}
    groups = [each["events"] for each in assessed]
    substitutions = []
    # Not for an error that is dependent already.
    pairs = [pair for pair in combinations(register, 2) if "after" not in register[pair[1]]]
    if pairs and draw(either):
        first, second = draw(one_of(*pairs))
        level = draw(one_of("high", "low"))
        figures["copy0"] = DEPENDENCE[level](figures[second])
        substitutions.append({"first": first, "second": second, "copy": "copy0", "level": level})
        groups.append((first, second))
    groups += [draw(some_of(register, 1, 3)) for _ in range(draw(st.integers(2, 3)))]
    cut_sets = []
    for group in groups:
        others = draw(some_of(["part1", "part2", *register], 0, 2))
        cut_set = {name: not draw(rarely) for name in others}
        cut_set |= dict.fromkeys(["part0", *group], True)
        if cut_set not in cut_sets:
            cut_sets.append(cut_set)
    basic = {name: {model: figure} for name, figure in figures.items()}
    for name in draw(some_of(figures, 1, 4)):
        basic[name]["FIRE" if model == "RANDOM" else "RANDOM"] = figures[name] / 10
    files = ["BEI", "ESC", *(["FAY"] if substitutions else [])]
    return {
        "model": model,
        "basic": basic,
        "cut_sets": cut_sets,
        "substitutions": substitutions,
        "files": files,
    }


@st.composite
def ratings(draw):
    """Two raters' grades of one factor. The first two reports keep its share off 0 and 1."""
    grades = one_of(1, 2, 3, 4, 5, 0)
    return {
        rater: {"report0": 2, "report1": 4} | {f"report{n}": draw(grades) for n in range(2, 6)}
        for rater in ("rater0", "rater1")
    }


@st.composite
def plants(draw, uncertain=either, all_typed=False):
    """`priors_from` is the rater whose grades give the prior of the first node, if anyone's do."""
    nodes = draw(networks(draw(uncertain), all_typed))
    register = draw(registers(nodes))
    assessed = draw(assessed_combinations(register))
    alarms = tuple(draw(one_of(2, 7, 30)) for _ in range(SLICES))
    psa = draw(psas(register, assessed))
    if psa["substitutions"] and draw(either):
        figure = psa["basic"]["copy0"][psa["model"]]
        register["copy0"] = {"origin": "psa", "method": "value", "value": figure}
    return {
        "network": "network0",
        "nodes": nodes,
        "cases": {"case0": draw(findings(nodes, ["node0", "node2"])) or {"node0": "bad"}},
        "experts": {"expert0": draw(one_of(1, 3)), "expert1": 1, "expert2": 1},
        "factor": RATED,
        "ratings": draw(ratings()),
        "priors_from": draw(one_of(None, "rater0")),
        "attached": draw(one_of({}, {"node1": alarms})),
        "target": f"node2@{SLICES - 1}=bad" if nodes["node2"]["dynamic"] else "node2=bad",
        "events": register,
        "combinations": assessed,
        "psa": psa,
        "floors": draw(one_of({}, {"joint_floor": 1e-3}, {"floor": 1e-4, "joint_floor": 0})),
    }


certain_plants = plants(uncertain=st.just(False))
