"""The quick reader of long YAML gives what the full one gives, or leaves the text to it."""

import random

import pytest

from hra.base.errors import HraError
from hra.base.plain_yaml import NotPlainError, plain_document
from hra.base.yaml_text import MAX_DEPTH, load_yaml

TEXT = """\
name: A shift # of 8 hours
text: |
  Two
  lines
nodes:
  a: {states: [yes, no, 'it''s', "1\\n"], table: [1/4, 0.75], at: 12:30, to: a@-1}
  b:
    parents:
      - a
      - folded
        here
"""
SIGNS = [*" \n\t:,?-[]{}#&*!|>'\"%@`\\~=\r\x85\xa0é", ": ", "- ", "? ", "\n  ", "---\n", "<<"]


def changed(seed):
    rng, text = random.Random(seed), TEXT
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(SIGNS) + text[at + rng.randint(0, 2) :]
    return text


def test_a_text_with_slips_is_read_alike_or_left_alone():
    read = 0
    for text in (TEXT, *map(changed, range(400))):
        try:
            document = plain_document(text, MAX_DEPTH)
        except NotPlainError:
            continue
        read += 1
        assert document == load_yaml(text, "short.yaml"), text
    assert read > 60


@pytest.mark.parametrize(
    ("fault", "message"), [("name: again", "duplicate key"), ("deep: " + "[" * 200, "nests")]
)
def test_a_long_text_is_refused_in_the_same_words(fault, message):
    with pytest.raises(HraError, match=message):
        load_yaml(f"{TEXT}# {'long ' * 3000}\n{fault}\n", "long.yaml")
