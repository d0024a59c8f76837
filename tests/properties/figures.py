"""Every number that a study gives, under a label such as `HEP of event0`."""

from pytest import approx

from tests.properties.building import build, panels


def hep_figures(study):
    figures = {}
    for event in study.failures.all():
        figures[f"HEP of {event.id}"] = event.hep
        for percent in (5, 95):
            figures[f"percentile {percent} of {event.id}"] = event.distribution.percentile(percent)
    return figures


def psa_figures(study):
    risk = study.psa.risk()
    figures = {"total": risk.total, "total by the PSA": risk.before}
    for each in risk.importances:
        if each.confirmed:
            figures[f"Fussell-Vesely of {each.event}"] = each.fussell_vesely
            figures[f"RAW of {each.event}"] = each.risk_achievement_worth
    for combination in study.failures.combinations():
        joint = study.failures.joint(combination).hep
        figures[f"joint HEP of {' > '.join(combination.events)}"] = joint
    return figures


def model_figures(study, plant):
    network, figures = study.networks.get(), {}
    for node, which, _ in panels(plant):
        for parent, weight in network.weights(node, transition=which == "later").items():
            figures[f"weight of {parent} in the {which} table of {node}"] = weight
    for case in plant["cases"]:
        for instance, beliefs in network.infer(network.case(case)).marginals.items():
            for state, belief in beliefs.items():
                figures[f"belief in {instance}={state} under {case}"] = belief
    return figures


def evidence_figures(study):
    return {
        f"target at slice {at}, with the attached evidence": chance
        for attached in study.evidence.attached()
        for at, chance in enumerate(study.evidence.effect(attached.name).with_it)
    }


def rating_figures(study, plant):
    figures = {}
    for view, agreement in study.team.agreement().factors[plant["factor"]].items():
        for name, estimate in (("kappa", agreement.kappa), ("alpha", agreement.alpha)):
            if estimate.value is not None:
                figures[f"{name} on {view}"] = round(estimate.value, 12)
    return figures


def figures(study, plant):
    return (
        hep_figures(study)
        | psa_figures(study)
        | model_figures(study, plant)
        | evidence_figures(study)
        | rating_figures(study, plant)
    )


def figures_of(plant):
    with build(plant) as study:
        return figures(study, plant)


def exactly(expected):
    """But for the rounding in a mean of draws. `approx` alone takes all below 1e-12 for equal."""
    return approx(expected, rel=1e-6, abs=1e-30)


def with_likelihoods(plant, study):
    """For the oracle, which takes a generator's output as given."""
    findings = (finding for each in study.evidence.attached() for finding in each.findings)
    return plant | {"recorded": {finding.node: finding.likelihood for finding in findings}}
