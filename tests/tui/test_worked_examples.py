"""The bold figures of the manual's examples were worked by hand. The product must give them."""

import math
import re
from pathlib import Path

import pytest

import hra
from hra.base.yaml_text import load_yaml

DOCS = Path(__file__).parents[2] / "docs"
GRADES = ["poor", "nominal", "good"]
PARENTS = {"training": {"states": GRADES, "table": [0.2, 0.5, 0.3]}}
PARENTS["stress"] = PARENTS["training"]
WEIGHED = {"weights": {"training": 0.75, "stress": 0.25}}
MIXED = {"training": "poor", "stress": "good"}


def examples():
    """The text of each section that has one, by its heading."""
    texts = (page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md")))
    sections = [section for text in texts for section in re.split(r"^#+ ", text, flags=re.M)]
    return {s.partition("\n")[0]: s for s in sections if "\n*Example.* " in s}


def network(**nodes):
    return hra.Network({"name": "Example", "slices": 2, "nodes": nodes})


def beliefs(recipe, findings, states=GRADES, parents=PARENTS):
    child = {"states": states, "parents": list(parents), **recipe}
    return list(network(**parents, child=child).infer(findings)["child"])


def two_states(*names, **recipe):
    return {"states": list(names), **(recipe or {"table": [0.5, 0.5]})}


class Product:
    """A method for each example, named after its heading, gives the product's own figures."""

    def __init__(self, study, write, section):
        self.study, self.write = study, write
        shown = re.search(r"```yaml\n(.*?)```", section, re.S)
        self.file = shown and write("shown.yaml", shown[1])

    def add(self, stated):
        hra.write_network(stated, path := self.study.path.with_name("network.yaml"))
        self.study.networks.import_file(path)

    def first_event(self):
        self.study.networks.import_template("situation-awareness")
        self.study.judgments.start("crew-panel", ["time", "training"])
        self.study.judgments.compare("crew-panel", "time", "training", 3)
        self.study.failures.import_files(self.file)
        return [self.study.failures.get(self.file.read_text().split()[1].rstrip(":")).hep]

    spar_h = idheas_eca = heart = slim = steps = counts = first_event
    latent_errors = a_factor_that_varies = time = first_event

    def an_hep_from_a_network(self):
        self.add(network(sa=two_states("lost", "kept", table=[0.1, 0.9])))
        fails = "lost=0.5; kept=0.001"
        self.study.failures.set("A", node="sa", fails=fails, fails_source="Synthetic")
        return [self.study.failures.get("A").hep]

    def dependence(self):
        for event, hep in (("A", 0.01), ("B", 0.02)):
            self.study.failures.set(event, value=hep, source="Synthetic")
        return [self.study.failures.combine(["A", "B"], ["yes,no,yes,yes"]).hep]

    def importance(self):
        self.dependence()
        events = "event,probability\nIE-X,0.1\nA,0.01\nB,0.02\nPUMP,0.04\nVALVE,0.002\n"
        cut_sets = "initiator,Event 1,Event 2\nIE-X,A,B\nIE-X,A,PUMP\nIE-X,VALVE,\n"
        self.study.failures.import_files(
            self.write("cuts.csv", cut_sets), basic_events=self.write("events.csv", events)
        )
        risk = self.study.psa.risk()
        first = next(ranked for ranked in risk.importances if ranked.event == "A")
        return [risk.total, first.fussell_vesely, first.risk_achievement_worth]

    def ahp(self):
        found = hra.ahp(self.write("expert.csv", "a,b,value\nA,B,2\nB,C,2\nA,C,8\n")).to_dict()
        return [*found["weights"].values(), found["lambda_max"], found["consistency_ratio"]]

    def r_index(self):
        return beliefs({"r_index": WEIGHED | {"r": math.log(4)}}, MIXED)

    def anchored(self):
        recipe = {"anchored": WEIGHED | {"best": 0.001, "worst": 0.1}}
        return beliefs(recipe, MIXED, ["lost", "kept"])[:1]

    def ranked(self):
        lone = {"training": PARENTS["training"]}
        return beliefs({"ranked": {"variance": 1 / 36}}, {"training": "poor"}, parents=lone)

    def shown_recipe(self):
        return load_yaml(self.file.read_text(), "the manual")

    def weighted_sum(self):
        parents = dict.fromkeys(PARENTS, two_states("poor", "good"))
        return beliefs(self.shown_recipe(), MIXED, ["lost", "kept"], parents)[:1]

    def noisy_or_and_noisy_max(self):
        fatigue = {"states": ["exhausted", "tired", "rested"], "table": [0.2, 0.5, 0.3]}
        parents = {"noise": two_states("loud", "quiet"), "fatigue": fatigue}
        recipe = {"noisy_or": self.shown_recipe()["noisy_or"]}
        findings = {"noise": "loud", "fatigue": "exhausted"}
        return beliefs(recipe, findings, ["lost", "kept"], parents)[:1]

    def persistent(self):
        lasting = {"previous": ["stress"], "persistent": {"minutes": 10}}
        stress = PARENTS["stress"] | {"dynamic": True, "transition": lasting}
        stated = {"name": "Example", "slices": 2, "slice_minutes": 5, "nodes": {"stress": stress}}
        return [hra.Network(stated).infer({"stress@0": "poor"})["stress@1"]["poor"]]

    def marginals(self):
        marginal = {"shares": {"poor": 0.65}, "source": "Synthetic"}
        recipe = {"table": [[0.5, 0.5], [0.2, 0.8]], "marginal": marginal}
        parents = {"row": two_states("first", "second")}
        rows = ("first", "second")
        return [beliefs(recipe, {"row": row}, ["poor", "good"], parents)[0] for row in rows]

    def rate(self, rater, grades, tag=""):
        rows = "".join(f"EV-{n},{grade},{tag}\n" for n, grade in enumerate(grades))
        self.study.ratings.import_table(self.write(f"{rater}.csv", f"id,training,failure\n{rows}"))

    def agreement(self):
        self.rate("ann", "2222244444")
        self.rate("bob", "2222424444")
        found = self.study.team.agreement().factors["training"]["adverse"]
        return [found.kappa.value, found.alpha.value]

    def factor_analysis(self):
        matrix = self.write("r.csv", ",a,b,c\na,1,0.5,0.5\nb,0.5,1,0.5\nc,0.5,0.5,1\n")
        found = hra.factor_table(matrix, matrix=True, cases=100).to_dict()
        first = (found["eigenvalues"][0], found["loadings"]["a"][0])
        return [*first, found["kmo"], found["bartlett"]["chi2"], found["alpha"]]

    def from_cases(self):
        elicited = network(sa=two_states("lost", "kept", table=[0.1, 0.9]))
        cases = self.write("cases.csv", "sa,count\nlost,6\nkept,14\n")
        return [hra.learn(elicited, cases).network.infer()["sa"]["lost"]]

    def from_reports(self):
        fails = two_states("lost", "kept", table=[[0.1, 0.9], [0.01, 0.99]], parents=["training"])
        training = two_states("poor", "good", table=[0.2, 0.8])
        self.add(network(training=training, sa=fails))
        self.rate("ann", "24" * 20, "perception")
        shares = []
        for use in ("fit", "learn"):
            self.study.priors.set(use, target="sa=lost")
            shares.append(self.study.networks.get().infer()["training"]["poor"])
            self.study.undo()
        return shares

    def from_an_output_to_a_likelihood(self):
        outputs = self.write("outputs.csv", "slice,poor,good\n0,0.6,0.4\n1,0.6,0.4\n")
        found = hra.generate("predictions", outputs, settings={"shares": "poor=0.25, good=0.75"})
        first, second = (finding.likelihood for finding in found.findings("stress"))
        stress = network(stress=two_states("poor", "good", table=[0.2, 0.8]))
        belief = stress.infer({"stress": [first["poor"], first["good"]]})["stress"]["poor"]
        return [first["poor"] / first["good"], belief, second["poor"] / second["good"]]

    def decisions(self):
        diagram = hra.read_network(self.file)
        worth = diagram.value_of_information("operator")["operator"]
        return [diagram.decide().expected_utility, worth]


@pytest.mark.parametrize(("heading", "section"), examples().items(), ids=list(examples()))
def test_the_product_gives_the_figures_worked_by_hand(heading, section, study, write):
    by_hand = re.findall(r"\*\*(-?[\d.]+)\*\*", section.replace("−", "-"))
    figures = getattr(Product(study, write, section), re.sub(r"\W", "_", heading.lower()))()
    assert by_hand
    for printed, figure in zip(by_hand, figures, strict=True):
        # To the digits printed, and never coarser than 2%.
        rounding = 0.5 * 10 ** -len(printed.partition(".")[2])
        allowed = min(rounding, 0.02 * abs(figure))
        assert figure == pytest.approx(float(printed), abs=allowed)
