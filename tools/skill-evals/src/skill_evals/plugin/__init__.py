"""The pytest plugin. Unless a model is named, it adds its options and imports nothing more."""

import pytest

_OPTIONS = {
    "model": ("SPEC", "Collect each case as a test, and run it on this model."),
    "judge": ("SPEC", "The judge. Default: that of the settings."),
    "record": ("DIR", "Store each reply here, and reuse those already there."),
    "replay": ("DIR", "Use only the replies stored here."),
    "config": ("FILE", "Take the settings from this file."),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("skill-eval")
    for name, (metavar, text) in _OPTIONS.items():
        group.addoption(f"--skill-eval-{name}", metavar=metavar, help=text)


def pytest_configure(config: pytest.Config) -> None:
    given = {name: config.getoption(f"--skill-eval-{name}") for name in _OPTIONS}
    if given["model"] is not None:
        from skill_evals.plugin.collecting import CasePlugin

        config.pluginmanager.register(CasePlugin(**given))
    elif any(given.values()):
        raise pytest.UsageError("the --skill-eval-* options need --skill-eval-model")
