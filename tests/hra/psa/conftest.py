import pytest

from tests.hra.psa import peers


@pytest.fixture
def import_psa(study, write):
    """Of cut sets such as "IE A B". Every event with XHE in its name is confirmed."""

    def import_psa(figures, cut_sets, rules=(), **options):
        files = [
            write("P.BEI", peers.basic_text(figures)),
            write("P.ESC", peers.cut_set_text(cut_set.split() for cut_set in cut_sets)),
            *([write("P.FAY", peers.rule_text(rules))] if rules else []),
        ]
        imported = study.failures.import_files(*files, **options)
        if study.psa.candidates():
            study.psa.confirm("*XHE*")
        return imported

    return import_psa
