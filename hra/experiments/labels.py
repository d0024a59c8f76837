"""Whether the labels of groups can be kept in a report, or may be people's names.

No list knows every name, so the list is of what is not one. It decides no number.
"""

import re
from collections.abc import Collection

from hra.base.names import fold

_WORD = re.compile(r"[^\W\d_]+")
_PEOPLE = """
    participant subject person people operator subj pid vp volunteer worker respondent trainee pilot
    driver user employee name who supervisor instructor leader lead rater analyst observer trainer
    controller member manager engineer technician student"""
_CONDITIONS = """
    condition treatment interface display design layout scenario task phase mode staffing arm
    intervention procedure system variant version configuration method level type experience
    training support automation workload"""
_ORDINARY = """
    absent active adaptive advanced advice advised advisory afternoon after aid aided alarm alert
    all ambient and assisted audio auditory augmented auto automated automatic average bad base
    baseline basic before beginner best better big bright busy calm checklist classic classroom
    closed cognitive cold combined complex computer computerised computerized continuous control
    conventional crew critical current dark day decision default degraded difficult digital analog
    analogue dim direct disabled distracted dual dynamic early easy ecological electronic emergency
    enabled enhanced evening excellent existing experienced experiment experimental expert extended
    extra extreme failure fair false familiar fast fatigue fatigued fault feedback feedwater female
    field final fire first fixed flood fresh full good graphic graphical group guidance guided half
    haptic hard heavy help high higher hot hybrid idle improved individual inexperienced initial
    integrated intermediate interrupted junior large late leak legacy less light live load local
    long loss loud low lower maintenance major male manual maximum maximal mean median medium men
    mid middle mild mimic minimal minimum minor mixed mobile moderate modern modified monitor more
    morning multi multiple negative neutral new night no noise noisy nominal non none normal not
    novice of off office offline old older on one online open optimal original other outage overview
    panel paper partial passive placebo plain plant poor positive post power practice pre present
    pressure primary prioritised prioritized proposed prototype quiet random real reduced reference
    refresher regular remote rest rested retest revised room rotating routine run screen second
    secondary senior session severe sham shift short shutdown silent simple simulated simulator
    single site skilled slow small solo stable standard startup static steady stress stressed strong
    sum supported tablet team test text third three time tired total touch touchscreen traditional
    trained transient treated trial trip true two unaided unassisted unfamiliar unit unsupported
    untrained upset usual verbal very virtual visual voice warm warning weak week weekday weekend
    with without women worse worst written yes young younger zero based only
    ai ar vr dss hmi hsi cbp pbp eop sop loca sgtr atws sbo loop ctrl exp grp cond na ii iii iv"""
_PEOPLE_WORDS, _CONDITION_WORDS = frozenset(_PEOPLE.split()), frozenset(_CONDITIONS.split())
_PLAIN_WORDS = _CONDITION_WORDS | frozenset(_ORDINARY.split())


def _unknown_words(label: str) -> list[str]:
    """A single Latin letter is a code, unless others stand beside it as initials do."""
    words = _WORD.findall(label)
    letters = [word for word in words if len(word) == 1 and word.isascii()]
    unknown = [w for w in words if w not in letters and w.casefold() not in _PLAIN_WORDS]
    return unknown + letters if len(letters) > 1 else unknown


def is_plain(label: str) -> bool:
    """Whether it has only codes, such as B and G3, and the words that conditions are called by."""
    return not _unknown_words(label)


def are_grades(labels: Collection[str]) -> bool:
    """Such as yes and no, or novice and expert, which are nobody's ids."""
    are_words = all(len(label) > 1 and label.isalpha() and is_plain(label) for label in labels)
    return len(labels) > 1 and (are_words or {*labels} == {"0", "1"} or {*labels} == {"Y", "N"})


def heads_people(heading: str) -> bool:
    stem = re.sub(r"(id|no|nr|number|code|name|s)$", "", fold(heading))
    return stem in _PEOPLE_WORDS or fold(heading) in (*_PEOPLE_WORDS, "id")


def may_be_names(heading: str, labels: Collection[str]) -> bool:
    if heads_people(heading):
        return True
    if all(map(is_plain, labels)):
        return False
    words = {word.casefold() for word in _WORD.findall(heading)}
    unknown = list(map(_unknown_words, labels))
    if not is_plain(heading) or any(len(in_label) > 1 for in_label in unknown):
        return True
    return not words & _CONDITION_WORDS
