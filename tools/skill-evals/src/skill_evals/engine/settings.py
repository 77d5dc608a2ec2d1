"""The settings file: `skill-eval.toml`, or `[tool.skill-eval]` in `pyproject.toml`."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_evals.core.caller import caller_root
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.jsontext import KeyPath, dotted, objects
from skill_evals.core.validation import violations
from skill_evals.models.config import ModelConfig, Prices
from skill_evals.suites.project import OWN_SETTINGS

_PYPROJECT = "pyproject.toml"
_TABLE = "skill-eval"
_NOT_PARAMS = {"model", "messages", "system", "stream", "max_tokens"}


@dataclass(frozen=True)
class Settings:
    """What the settings file says, or the defaults."""

    judge: str | None = None
    votes: int = 1
    jobs: int = 8
    timeout: float | None = None
    judge_timeout: float = 120
    max_tokens: int | None = None
    constrain: bool = False
    models: dict[str, ModelConfig] = field(default_factory=dict)
    lint_ignore: Sequence[str] = ()


def load_settings(config: Path | None = None) -> Settings:
    """From the given file, or the first that has settings from the caller's folder upward."""
    if config is None:
        path, table = _nearest_table()
    else:
        path = caller_root() / config
        table = _table(path)
    return _settings(path, table or {}) if path else Settings()


def settings_file() -> Path | None:
    path, _ = _nearest_table()
    return path


def _nearest_table() -> tuple[Path | None, Any]:
    root = caller_root()
    for folder in (root, *root.parents):
        for path in (folder / OWN_SETTINGS, folder / _PYPROJECT):
            if path.is_file() and (table := _table(path)) is not None:
                return path, table
    return None, None


def _table(path: Path) -> Any:
    text = read_text(path)
    if path.name == _PYPROJECT and not re.search("skill.eval", text):
        return None  # Faults in a file that says nothing to us are not ours to report.
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError.at(path, f"not valid TOML: {error}.") from None
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    if misspelt := [
        name for name in tools if re.fullmatch("skill.evals?", name) and name != _TABLE
    ]:
        raise InputError.at(path, f"has [tool.{misspelt[0]}]. Name the table [tool.{_TABLE}].")
    if (table := tools.get(_TABLE)) is None:
        return None if path.name == _PYPROJECT else document
    if path.name == OWN_SETTINGS and len(document) > 1:
        raise InputError.at(path, f"has settings both in and outside [tool.{_TABLE}]. Use one.")
    return table


def _settings(path: Path, table: Any) -> Settings:
    if faults := list(violations(table, "settings")) or list(_faults_beyond_the_schema(table)):
        raise InputError(Problem(path, f"{dotted(at) or _TABLE}: {why}") for at, why in faults)
    models = {name: _model(name, entry) for name, entry in table.get("models", {}).items()}
    whole_numbers = {key: int(table[key]) for key in ("votes", "jobs") if key in table}
    given = {key: value for key, value in table.items() if key != "$schema"}
    return Settings(**{**given, **whole_numbers, "models": models})


def _faults_beyond_the_schema(table: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    for at, part in objects(table):
        for key, value in part.items():
            if at[::2] == ("models", "params") and len(at) == 3 and key in _NOT_PARAMS:
                advice = "Remove it, or for max_tokens move it up a level."
                yield (*at, key), f"is set by the harness. {advice}"
            try:
                json.dumps(None if isinstance(value, dict) else value, allow_nan=False)
            except (TypeError, ValueError):
                yield (*at, key), "must not be a date, nan or inf. Quote it, or give a number."


def _model(name: str, entry: dict[str, Any]) -> ModelConfig:
    prices = Prices(**entry["prices"]) if "prices" in entry else None
    return ModelConfig(name, **{**entry, "prices": prices})
