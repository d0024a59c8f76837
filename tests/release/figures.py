"""What a study says, as plain data. It is read through the public API alone."""

import csv
from pathlib import Path

import hra


def event_figures(study):
    return {
        event.id: {
            "method": event.event.method,
            "hep": event.hep,
            "percentiles": [event.distribution.percentile(at) for at in (5, 50, 95)],
            "by method": {method: estimate.hep for method, estimate in event.estimates.items()},
            "review": study.failures.review_of(event.id).status,
        }
        for event in study.failures.all()
    }


def joint_figures(study):
    return {joint.name: study.failures.joint(joint).hep for joint in study.failures.combinations()}


def psa_figures(study):
    if not study.psa.has_cut_sets:
        return None
    risk = study.psa.risk()
    return {
        "before": risk.before,
        "total": risk.total,
        "importances": {
            action.event: [action.fussell_vesely, action.risk_achievement_worth]
            for action in risk.importances
        },
        "combinations": {
            " * ".join(sorted(together.events)): [together.state, together.joint]
            for together in risk.combinations
        },
        "candidates": sorted(candidate.name for candidate in study.psa.candidates()),
        "dismissed": sorted(study.psa.dismissed()),
    }


def variation_figures(study):
    recorded = study.psa.variations()
    return {
        name: {"heps": case.heps, "joints": case.joints, "total": case.total}
        for name, case in (study.psa.vary(recorded) if recorded else {}).items()
    }


def belief_figures(network):
    return network.infer({}).to_dict()["marginals"]


def analysis_figures(study):
    figures = {}
    for name in (entry.name for entry in study.analyses.recorded() if entry.kind == "network"):
        analysis = study.analyses.run(name)
        causes = analysis.diagnosis.causes if analysis.diagnosis else ()
        figures[name] = {
            "probability": analysis.probability,
            "causes": {f"{cause.node}={cause.state}": cause.posterior for cause in causes},
        }
    return figures


def weight_figures(study):
    weights = {name: study.judgments.as_used(name).weights() for name in study.judgments.names()}
    return {
        name: {"weights": dict(result.weights), "cr": result.consistency_ratio}
        for name, result in weights.items()
    }


def factor_figures(study):
    if all(recorded.kind != "factors" for recorded in study.analyses.recorded()):
        return None
    result = study.analyses.factor()
    return {
        "kmo": result.kmo,
        "eigenvalues": [float(value) for value in result.eigenvalues],
        "loadings": result.loadings.tolist(),
    }


def generator_figures(fitted, data):
    generated = hra.generate(fitted, data, hra.Slicing(count=5))
    return {
        "auc": fitted.card.metrics["auc"],
        "likelihoods": [
            dict(zip(generated.classes, each.likelihood, strict=True)) for each in generated.slices
        ],
    }


def experiment_figures(study):
    def figures(result):
        match result:
            case hra.GroupComparison():
                return {name: measure.p for name, measure in result.measures.items()}
            case hra.Validity():
                return {"difference": result.difference, "r": result.r}
            case hra.Scores():
                return [row[-1] for row in result.rows]
            case hra.RunTimes():
                return [result.reaction, result.response, result.recovery]
            case hra.Gaze():
                return result.samples
            case hra.Evaluation() | hra.CrewTrial():
                return [result.runs, result.seed, len(result.scenarios)]

    return {name: figures(study.experiments.get(name)) for name in study.experiments.names()}


def plan_figures(folder):
    with Path(folder, "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {
            "{scenario}: {node}@{slice}={state}".format(**row): float(row["probability"])
            for row in csv.DictReader(file)
        }


def support_figures(system):
    run = hra.Simulator(system=system).start("nitrogen-supply", seed=4)
    given = [run.step().advice for _ in range(40)]
    return [[advice.fault, advice.setting] for advice in given if advice]


PARTS = {
    "content hash": lambda study: study.content_hash(),
    "actions": lambda study: [action.summary for action in study.history()],
    "signed": lambda study: {name: signed.heps for name, signed in study.freezes.all().items()},
    "events": event_figures,
    "joints": joint_figures,
    "psa": psa_figures,
    "variations": variation_figures,
    "beliefs": lambda study: {
        name: belief_figures(study.networks.get(name)) for name in study.networks.names()
    },
    "analyses": analysis_figures,
    "weights": weight_figures,
    "factors": factor_figures,
    "experiments": experiment_figures,
}
