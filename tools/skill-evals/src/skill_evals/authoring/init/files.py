"""The settings and the ignore rule. A file that is there is only ever added to."""

import json
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from skill_evals.authoring.init.choices import Choices
from skill_evals.core.errors import InputError
from skill_evals.core.files import create_files, read_exactly, read_text
from skill_evals.engine.settings import Settings
from skill_evals.models.config import ModelConfig
from skill_evals.runlog.history import STATE_FOLDER
from skill_evals.suites.project import OWN_SETTINGS

_OPENING = """\
# The settings of skill-eval. A run calls a model only if --model names one.
"""
_PRICES = "# prices = { input = 1.0, output = 5.0 }  # For a million tokens. They give the cost.\n"


@dataclass(frozen=True)
class Addition:
    """Text for the end of a file, or for a new one. With no text, the file is left as it is."""

    path: Path
    text: str
    is_new: bool

    @classmethod
    def to(cls, path: Path, text: str) -> "Addition":
        return cls(path, text, not os.path.lexists(path))

    @classmethod
    def unless_it_exists(cls, path: Path, text: str) -> "Addition":
        return cls.to(path, "" if os.path.lexists(path) else text)

    def write(self) -> None:
        if self.is_new:
            create_files({self.path: self.text})
        elif self.text:
            if self.path.is_symlink():
                raise InputError.at(self.path, "is a link. Add to the file that it leads to.")
            saved = read_exactly(self.path)
            text = self.text if saved.endswith("\n") or not saved else f"\n{self.text}"
            with self.path.open(
                "a", encoding="utf-8", newline="\r\n" if "\r\n" in saved else ""
            ) as f:
                f.write(text)


def ignore_rule(root: Path) -> Addition:
    path = root / ".gitignore"
    lines = read_text(path).splitlines() if path.exists() else []
    has_it = any(line.strip().strip("/") == STATE_FOLDER.name for line in lines)
    return Addition.to(path, "" if has_it else f"{STATE_FOLDER.name}/\n")


def settings_for(root: Path, file: Path | None, now: Settings, choices: Choices | None) -> Addition:
    """`file` is the one that has the settings `now`, if there is one."""
    model = choices.model if choices and choices.model.name not in now.models else None
    if file is None:
        judge = f"judge = {json.dumps(choices.judge.name)}\n" if choices and choices.judge else ""
        return Addition.to(root / OWN_SETTINGS, _OPENING + judge + _table("models", model))
    saved = read_text(file)
    is_nested = "skill-eval" in tomllib.loads(saved).get("tool", {})
    table = _table("tool.skill-eval.models" if is_nested else "models", model)
    try:
        tomllib.loads(f"{saved}\n{table}")
    except tomllib.TOMLDecodeError:
        raise InputError.at(
            file, "has its models on one line. Add this one there by hand."
        ) from None
    return Addition.to(file, table)


def _table(under: str, model: ModelConfig | None) -> str:
    if model is None:
        return ""
    tools = f'tools = "{model.tools}"  # Some cases need an agent.\n' if model.tools else ""
    spec = json.dumps(model.spec, ensure_ascii=False)
    return f"\n[{under}.{model.name}]\nspec = {spec}\n{tools}{_PRICES}"
