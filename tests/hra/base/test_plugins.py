import sys
from typing import Protocol, runtime_checkable

import pytest

from hra.base import HraError, plugin_summary
from hra.base.errors import MissingPluginError
from hra.base.plugins import Registry

SOURCE = '''"""Greets."""
class Hello:
    name = "hello"
    def greet(self):
        return "hi"
'''


@runtime_checkable
class Greeter(Protocol):
    def greet(self): ...


GREETERS = Registry("hra.greeters", "greeter", Greeter)


def test_a_plug_in_is_listed_unloaded_then_loaded_then_missed(install):
    assert GREETERS.names() == []
    remove = install("hra.greeters", "hello", "greeting:Hello", SOURCE)
    assert GREETERS.names() == ["hello"]
    assert plugin_summary("hra.greeters", "hello") == "Greets."
    assert "greeting" not in sys.modules
    assert GREETERS.require("hello", "HFE-1").greet() == "hi"
    with pytest.raises(HraError, match=r"There is no greeter helo\. Did you mean hello"):
        GREETERS.load("helo")
    remove()
    with pytest.raises(MissingPluginError, match="HFE-1 needs the plug-in hello"):
        GREETERS.require("hello", "HFE-1")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "The plug-in hello does not load: SyntaxError"),
        (SOURCE.replace('"hello"', '"other"'), "whose name is hello"),
        (SOURCE.replace("greet(", "wave("), "must be a hra.Greeter"),
    ],
)
def test_a_broken_plug_in_says_what_is_wrong(install, source, message):
    install("hra.greeters", "hello", "greeting:Hello", source)
    assert plugin_summary("hra.greeters", "hello") in ("", "Greets.")
    with pytest.raises(HraError, match=message):
        GREETERS.load("hello")


def test_two_plug_ins_of_one_name_are_refused(install):
    install("hra.greeters", "hello", "greeting:Hello", SOURCE)
    install("hra.greeters", "hello", "waving:Hello", SOURCE)
    with pytest.raises(HraError, match="all claim to be the greeter hello"):
        GREETERS.load("hello")
