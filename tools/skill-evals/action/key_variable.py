"""Prints the variable that must hold the model's key, given the arguments of `skill-eval run`.

It prints nothing if the model needs no key, or if the run will itself say what is wrong.
"""

import argparse
from contextlib import suppress
from pathlib import Path

from skill_evals.core.errors import SkillEvalError
from skill_evals.engine.settings import load_settings
from skill_evals.models.config import resolve
from skill_evals.models.secrets import key_variable

parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("--model", action="append")
parser.add_argument("--config", type=Path)
given, _ = parser.parse_known_args()

with suppress(SkillEvalError):
    model = resolve(given.model[0], load_settings(given.config).models)
    print(key_variable(model) or "", end="")
