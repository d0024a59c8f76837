"""The suggestions beside plain TF-IDF with logistic regression, on ASRS approach reports."""

import random
import sys
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import hra
from benchmarks.workloads import corpus
from hra.ratings.sources.codes import rating_from_codes
from hra.ratings.sources.reading import ReportReading, read_files

SIX = ("teamwork", "training", "interface", "complexity", "available_time", "attention")
DRAWS, FEW = 10, 100

Truth = dict[str, hra.Rating]
Scores = dict[str, list[float]]


def asrs_by_year(folder: Path) -> tuple[list[hra.Report], list[hra.Report], Truth]:
    """The coded reports of 2020–21, those of 2022, and the analysts' ratings of both."""
    reports = read_files(sorted(folder.glob("reports/asrs/approach*")), ReportReading())[0]
    codes = hra.read_taxonomy("eleven").code_map
    truth = {
        report.id: rating for report in reports if (rating := rating_from_codes(report, codes))
    }
    coded = [report for report in reports if report.id in truth]
    earlier = [report for report in coded if report.date[:4] in ("2020", "2021")]
    return earlier, [report for report in coded if report.date[:4] == "2022"], truth


def mean_auc(scores: Scores, reports: list[hra.Report], truth: Truth) -> float:
    return fmean(
        roc_auc_score([truth[report.id].marks[f].is_adverse for report in reports], scores[f])
        for f in SIX
    )


def peer(rated: list[hra.Report], tried: list[hra.Report], truth: Truth) -> Scores:
    vectors = TfidfVectorizer(sublinear_tf=True, min_df=2, ngram_range=(1, 2))
    known, new = (
        vectors.fit_transform(r.text for r in rated),
        vectors.transform(r.text for r in tried),
    )
    labels = {f: [truth[report.id].marks[f].is_adverse for report in rated] for f in SIX}
    return {f: LogisticRegression().fit(known, labels[f]).decision_function(new) for f in SIX}


def main() -> None:
    folder = corpus() or sys.exit("Set HRA_CORPUS to the corpus folder.")
    earlier, later, truth = asrs_by_year(folder)

    def learnt(rated: list[hra.Report]) -> hra.Suggester:
        return hra.Suggester(
            earlier, {r.id: truth[r.id] for r in rated}, hra.read_taxonomy("eleven")
        )

    def ours(rated: list[hra.Report]) -> float:
        suggester = learnt(rated)
        scores = dict(zip(suggester.factors, suggester.probabilities(later).T, strict=True))
        return mean_auc(scores, later, truth)

    def queued(start: list[hra.Report]) -> list[hra.Report]:
        waiting = {report.id: report for report in earlier if report not in start}
        order = learnt(start).most_instructive(list(waiting.values()), FEW - len(start))
        return [*start, *map(waiting.get, order)]

    draws = [random.Random(seed).sample(earlier, FEW) for seed in range(DRAWS)]
    print("| Rated reports | hra | TF-IDF and logistic regression |\n| --- | --- | --- |")
    print(f"| None | {ours([]):.3f} | |")
    for name, sets in (
        (f"{FEW} at random", draws),
        (f"{FEW}: 10 at random, and 90 from the queue", [queued(draw[:10]) for draw in draws]),
        (f"All {len(earlier):,}", [earlier]),
    ):
        theirs = fmean(mean_auc(peer(training, later, truth), later, truth) for training in sets)
        print(f"| {name} | {fmean(map(ours, sets)):.3f} | {theirs:.3f} |", flush=True)


if __name__ == "__main__":
    main()
