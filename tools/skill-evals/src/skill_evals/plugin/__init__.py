"""The pytest plugin. Unless it is asked to run cases, it adds its options and imports no more."""

# Every pytest on the machine loads this file, and old ones lack the types that it names.
from __future__ import annotations

from typing import Any

import pytest

_OLDEST_PYTEST = 8  # It added the collectors of folders.
_ON, _MANY = {"action": "store_true"}, {"action": "append", "default": []}
_NUMBER, _PATH = {"type": int, "metavar": "N"}, {"metavar": "PATH"}
OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "model": ("Collect each case as a test, and run it on this.", {"metavar": "SPEC", **_MANY}),
    "judge": ("The judge. Default: that of the settings.", {"metavar": "SPEC"}),
    "votes": ("Ask the judge N times.", _NUMBER),
    "repeat": ("Ask N times for each case.", _NUMBER),
    "tag": ("Only cases with this tag.", {"metavar": "TAG", **_MANY}),
    "exclude-tag": ("Leave out cases with this tag.", {"metavar": "TAG", **_MANY}),
    "holdout": ("Take the cases tagged holdout too.", _ON),
    "skill": ("The skill, for a file of cases that has none beside it.", _PATH),
    "record": ("Store each reply here, and reuse those already there.", _PATH),
    "replay": ("Use only the replies stored here.", _PATH),
    "sandbox": ("Run agents and scripts under bubblewrap.", _ON),
    "allow-commands": ("Let a model run commands as you, and run the suites' own too.", _ON),
    "tools": ("Give an API's model the tool loop: read or all.", {"metavar": "WHICH"}),
    "config": ("Take the settings from this file.", _PATH),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("skill-eval")
    for name, (text, settings) in OPTIONS.items():
        group.addoption(f"--skill-eval-{name}", help=text, **settings)


def pytest_configure(config: pytest.Config) -> None:
    given = {name.replace("-", "_"): config.getoption(f"--skill-eval-{name}") for name in OPTIONS}
    # As with pytest's own options, the last one wins, so that a command can overrule `addopts`.
    *overruled, given["model"] = given["model"] or [None]
    if given["model"] is not None or given["allow_commands"]:
        if int(pytest.__version__.partition(".")[0]) < _OLDEST_PYTEST:
            raise pytest.UsageError(
                f"skill-eval needs pytest {_OLDEST_PYTEST} or later, and this is "
                f"{pytest.__version__}. Upgrade pytest, or use the skill-eval command."
            )
        from skill_evals.plugin.collecting import CaseCollector
        from skill_evals.plugin.running import CaseRunner, run_options

        runner = CaseRunner(run_options(config.invocation_params.dir, **given))
        for model in overruled:
            runner.notes.append(f"warning: {model} is not run. Only the last model given is.")
        config.pluginmanager.register(runner)
        config.pluginmanager.register(CaseCollector(runner))
    elif any(given.values()):
        raise pytest.UsageError("the --skill-eval-* options need --skill-eval-model")
