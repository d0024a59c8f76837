import random
import re
from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import hra
from event_reports.terms import Cue, Wording
from event_reports.text_space import TextSpace, learn_texts

WORDS = [
    "Valve",
    "valves,",
    "pump",
    "train",
    "training.",
    "trainee",
    "Straße",
    "a_b",
    "仪表",
    "x-7",
]
SIGNS = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"


def words_of(text):
    return re.findall(rf"[{SIGNS}]|[^\W{SIGNS}]+", text.casefold())


def terms_of(text):
    stems = [word[:6] for word in words_of(text)]
    return [*stems, *map(" ".join, pairwise(stems)), ""]


def synthetic_texts(count):
    draw = random.Random(2)
    return [" ".join(draw.choices(WORDS, k=draw.randint(0, 9))) for _ in range(count)]


def test_words_are_weighed_as_scikit_learn_does_and_topics_are_the_singular_vectors():
    texts, taxonomy = [*synthetic_texts(35), "unheard of valve"], hra.read_taxonomy("eleven")
    space = TextSpace(learn_texts(texts[:30], taxonomy, 1), taxonomy)
    theirs = TfidfVectorizer(analyzer=terms_of, sublinear_tf=True, min_df=2).fit(texts[:30])
    words = theirs.transform(texts).toarray()
    _, sizes, axes = np.linalg.svd(words[:30], full_matrices=False)
    topics = (words - words[:30].mean(axis=0)) @ axes[sizes > 1e-6][1:].T
    for placed, rows in ((space.place(texts), slice(None)), (space.placed, slice(30))):
        # The order of the columns means nothing.
        for ours, expected in (
            (placed.words.toarray(), words[rows]),
            (placed.topics, topics[rows]),
        ):
            assert ours @ ours.T == pytest.approx(expected @ expected.T, abs=1e-4)


def test_cues_are_counted_as_a_search_of_each_text_counts_them():
    texts = synthetic_texts(200)
    cues = [["train*", "valve"], ["pump train*", "strasse PUMP valve"], ["absent"], [], ["表 仪"]]

    def count(cue, text):
        wanted = " ".join(words_of(cue)) + ("" if cue.endswith("*") else " ")
        return len(re.findall(f"(?= {wanted})", f" {' '.join(words_of(text))} "))

    expected = [[sum(np.log1p(count(cue, t)) for cue in own) for own in cues] for t in texts]
    hits = Wording(texts).hits([list(map(Cue.of, own)) for own in cues])
    assert hits == pytest.approx(np.log1p(expected))
    assert hits.any(axis=0).tolist() == [True, True, False, False, True]
