import shutil

import pytest

from hra.examples.awareness import inputs as awareness
from hra.examples.decision_support import inputs as decision_support
from hra.examples.plant import inputs as plant
from hra.examples.unsafe_behaviour import inputs as unsafe_behaviour


@pytest.fixture(scope="session")
def example_inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for module in (awareness, decision_support, plant, unsafe_behaviour):
        (own := folder / module.__name__.split(".")[2].replace("_", "-")).mkdir()
        module.write_inputs(own)
    return folder


@pytest.fixture
def among_inputs(example_inputs, tmp_path, monkeypatch):
    """The working folder has the input files of four examples, each in a folder of its name."""
    shutil.copytree(example_inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pyplot():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")
