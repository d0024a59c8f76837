"""Builds the study that a plant describes, by the calls and the files that an analyst would use."""

import csv
import json
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import hra
from tests.properties.plants import SLICE_MINUTES, SLICES, TIMES, node_of
from tests.properties.published import MULTIPLIERS

MADE_UP = "made up"


@contextmanager
def empty_study():
    """In a folder of its own, which goes with it."""
    with (
        TemporaryDirectory() as folder,
        hra.create_study(Path(folder) / "plant.hra", author="tester") as study,
    ):
        yield study


@contextmanager
def build(plant):
    with empty_study() as study:
        run_stages(study, plant, STAGES)
        yield study


def run_stages(study, plant, stages):
    for stage in stages:
        stage(study, plant)


class _TakeBack(Exception):
    pass


@contextmanager
def trial(study):
    """What is done inside is taken back."""
    with suppress(_TakeBack), study.action("A trial"):
        yield
        raise _TakeBack


def beside(study, name):
    return study.path.with_name(name)


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def add_reports(study, plant):
    factor = {"id": plant["factor"], "levels": ["worst", "weak", "usual", "sound", "ideal"]}
    taxonomy = beside(study, "taxonomy.yaml")
    taxonomy.write_text(json.dumps({"name": "One factor", "factors": [factor]}))
    study.taxonomy.use(taxonomy)
    reports = next(iter(plant["ratings"].values()))
    rows = [(report, f"A made-up account, filed as {report}.") for report in reports]
    study.reports.import_files(write_csv(beside(study, "reports.csv"), ("id", "text"), rows))


def add_ratings(study, plant):
    rows = [
        (report, rater, grade, "comprehension")
        for rater, grades in plant["ratings"].items()
        for report, grade in grades.items()
    ]
    header = ("id", "rater", plant["factor"], "failure")
    study.ratings.import_table(write_csv(beside(study, "ratings.csv"), header, rows))


def judgment_name(node, which):
    return node if which == "first" else f"{node}:transition"


def _recipe(nodes, name, which, parents):
    table = nodes[name]["tables"][which]
    recipe = {"uncertainty": table["uncertainty"], "source": MADE_UP}
    if table["recipe"] != "table":
        weights = {"judgment": judgment_name(name, which)} if "panel" in table else {}
        return recipe | {table["recipe"]: table["inputs"] | weights}
    rows = {tuple(each["given"][p] for p in parents): each["row"] for each in table["rows"]}
    in_order = product(*(nodes[node_of(parent)]["states"] for parent in parents))
    return recipe | {"table": [[rows[key][s] for s in nodes[name]["states"]] for key in in_order]}


def evidence_of(nodes, findings):
    """With each likelihood as a list, in the order of its node's states."""
    return {
        instance: [value[state] for state in nodes[node_of(instance)]["states"]]
        if isinstance(value, dict)
        else value
        for instance, value in findings.items()
    }


def network_document(plant):
    nodes, described = plant["nodes"], {}
    for name, node in nodes.items():
        parents = node["tables"]["first"]["parents"]
        described[name] = {"states": node["states"], "dynamic": node["dynamic"], "parents": parents}
        described[name] |= _recipe(nodes, name, "first", parents)
        if "later" in node["tables"]:
            recipe = _recipe(nodes, name, "later", [*parents, f"{name}@-1"])
            described[name]["transition"] = {"previous": [name], **recipe}
    cases = {name: {"evidence": evidence_of(nodes, case)} for name, case in plant["cases"].items()}
    document = {"name": plant["network"], "nodes": described, "cases": cases}
    if any(node["dynamic"] for node in nodes.values()):
        document |= {"slices": SLICES, "slice_minutes": SLICE_MINUTES}
    return document


def panels(plant):
    """Each judgment's node, its table, and every expert's comparisons."""
    for name, node in plant["nodes"].items():
        for which, table in node["tables"].items():
            if "panel" in table:
                yield name, which, table["panel"]


def add_network(study, plant):
    path = beside(study, "model.yaml")
    path.write_text(json.dumps(network_document(plant)))
    study.networks.import_file(path)


def add_judgments(study, plant):
    for node, which, panel in panels(plant):
        for expert, comparisons in panel.items():
            for scores in comparisons:
                first, second = scores
                ratio = scores[first] / scores[second]
                study.judgments.compare(judgment_name(node, which), first, second, ratio, expert)


def weigh_experts(study, plant):
    asked = {expert for _, _, panel in panels(plant) for expert in panel}
    for expert, weight in plant["experts"].items():
        if expert in asked and weight != 1:
            study.judgments.weigh_expert(expert, weight, MADE_UP)


def set_priors(study, plant):
    if rater := plant["priors_from"]:
        study.priors.set("direct", rater=rater, target=plant["target"], reason=MADE_UP)


def attach_evidence(study, plant, fitted=None):
    for node, alarms in plant["attached"].items():
        minutes = range(SLICES * SLICE_MINUTES + 1)
        rows = [(60 * at, alarms[min(at // SLICE_MINUTES, SLICES - 1)]) for at in minutes]
        log = write_csv(beside(study, "alarms.csv"), ("time", "alarms"), rows)
        worst, *others = plant["nodes"][node]["grades"]
        mapping = [("many", worst), *(("few", state) for state in others)]
        if fitted:
            study.evidence.attach(fitted, log, node, mapping=mapping)
        else:
            rule = {"column": "alarms", "cuts": "10", "classes": "few,many"}
            study.evidence.attach("logged-value", log, node, mapping=mapping, settings=rule)
        study.analyses.record(target=plant["target"], samples=0)


def _basic_event_line(name, model, figure, event):
    spread = ", 0"
    if event.get("origin") == "psa" and "error_factor" in event:
        spread = f"L, {event['error_factor']}"
    elif "beta" in event:
        spread = f"B, {event['beta']}"
    return f"{name}, 1, , {spread}, {figure!r}, 0, 0, 0, , , 0, {figure!r}, Y, {model}, CD, T"


def psa_texts(plant):
    psa = plant["psa"]
    basic = [
        _basic_event_line(name, model, figure, plant["events"].get(name, {}))
        for name, figures in psa["basic"].items()
        for model, figure in figures.items()
    ]
    cut_sets = [
        " * ".join(name if fails else f"/{name}" for name, fails in cut_set.items())
        for cut_set in psa["cut_sets"]
    ]
    rule = "if {first} * {second} then\n DeleteEvent = {second};\n AddEvent = {copy};\nendif"
    return {
        "BEI": "\n".join(["T=", *basic]),
        "ESC": f"T, CD,{psa['model']}/CD\n=\n" + " +\n".join(cut_sets) + " .",
        "FAY": "\n".join(["T=", *(rule.format(**each) for each in psa["substitutions"])]),
    }


def psa_files(study, plant):
    texts, paths = psa_texts(plant), []
    for suffix in plant["psa"]["files"]:
        paths.append(beside(study, f"T.{suffix}"))
        paths[-1].write_text(texts[suffix] + "\n")
    return paths


def import_psa(study, plant):
    study.failures.import_files(*psa_files(study, plant))


def _figure_text(figure):
    median = f" median {figure['median_factor']}" if figure["median_factor"] else ""
    return f"{figure['hep']}{median} | {MADE_UP}"


def steps_text(steps):
    lines = []
    for step in steps:
        lines.append(f"A step | {_figure_text(step)}")
        for each in step["recoveries"]:
            lines.append(f"recovery | A check | {_figure_text(each)} | {each['dependence']}")
    return "\n".join(lines)


def _grounds(event):
    """The reasons and sources that these fields need."""
    needs = {"value": "source", "fails": "fails_source", "dependence": "dependence_reason"}
    needs |= {time: f"{time}_source" for time in TIMES}
    needs |= {factor: f"{factor}_reason" for factor in MULTIPLIERS}
    grounds = [needs[key] for key in event if key in needs]
    if "window" in event and event.keys() & {"diagnosis", "action"}:
        grounds.append("time_reason")
    return dict.fromkeys(grounds, MADE_UP)


def fields_of(plant, event):
    """As `study.failures.set` takes them."""
    fields = event | _grounds(event)
    if "steps" in event:
        fields["steps"] = steps_text(event["steps"])
    if "evidence" in event:
        fields["evidence"] = evidence_of(plant["nodes"], event["evidence"])
    return fields


def add_events(study, plant):
    for name, event in plant["events"].items():
        if event.get("origin") == "psa":
            study.psa.confirm(name)
        elif event.get("origin") == "spreadsheet":
            dependence = "ZD" if event["marked_independent"] else ""
            row = (name, event["value"], event.get("error_factor"), dependence, MADE_UP)
            header = ("id", "HEP", "EF", "Dependency", "source")
            study.failures.import_files(write_csv(beside(study, "list.csv"), header, [row]))
        else:
            study.failures.set(name, description=MADE_UP, type="after", **fields_of(plant, event))


def combine(study, plant):
    for each in plant["combinations"]:
        study.failures.combine(each["events"], each["links"], MADE_UP)


def set_floors(study, plant):
    study.failures.configure(**plant["floors"])


STAGES = (
    add_reports,
    add_ratings,
    add_network,
    add_judgments,
    weigh_experts,
    set_priors,
    attach_evidence,
    import_psa,
    set_floors,
    add_events,
    combine,
)
