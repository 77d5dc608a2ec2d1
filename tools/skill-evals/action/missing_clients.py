"""Prints the npm packages of the clients that a run needs and that are not on PATH.

It is given the arguments of `skill-eval run`, and prints nothing if that will refuse them.
"""

import argparse
from contextlib import suppress
from pathlib import Path

from skill_evals.core.errors import SkillEvalError
from skill_evals.engine.settings import load_settings
from skill_evals.models.config import PRESETS, resolve
from skill_evals.solvers.clients.programs import is_installed, npm_package

parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("--model", action="append")
parser.add_argument("--judge")
parser.add_argument("--config", type=Path)
parser.add_argument("--sandbox", "--allow-commands", dest="has_consent", action="store_true")
given, _ = parser.parse_known_args()

with suppress(SkillEvalError):
    settings = load_settings(given.config)
    names = filter(None, [*given.model, given.judge or settings.judge])
    presets = [model for name in names if (model := resolve(name, settings.models)).kind in PRESETS]
    if given.has_consent:
        print(*sorted({npm_package(model) for model in presets if not is_installed(model)}))
