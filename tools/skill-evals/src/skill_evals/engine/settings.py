"""The settings file: `skill-eval.toml`, or `[tool.skill-eval]` in `pyproject.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.jsontext import dotted
from skill_evals.core.validation import violations
from skill_evals.models.config import ModelConfig, Prices

_OWN_FILE = "skill-eval.toml"
_PYPROJECT = "pyproject.toml"
_TABLE = "skill-eval"


@dataclass(frozen=True)
class Settings:
    judge: str | None = None
    jobs: int = 8
    timeout: float = 120
    judge_timeout: float = 120
    max_tokens: int | None = None
    constrain: bool = False
    models: dict[str, ModelConfig] = field(default_factory=dict)


def load_settings(config: Path | None = None) -> Settings:
    """From the given file, or the first that has settings from the working directory upward."""
    if config is not None:
        return _settings(config, _table(config) or {})
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / _OWN_FILE, folder / _PYPROJECT):
            if path.is_file() and (table := _table(path)) is not None:
                return _settings(path, table)
    return Settings()


def _table(path: Path) -> Any:
    text = read_text(path)
    if path.name == _PYPROJECT and _TABLE not in text:
        return None  # Faults in a file that says nothing to us are not ours to report.
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError.at(path, f"not valid TOML: {error}.") from None
    tools = document.get("tool")
    table = tools.get(_TABLE) if isinstance(tools, dict) else None
    if table is None:
        return None if path.name == _PYPROJECT else document
    if path.name == _OWN_FILE and len(document) > 1:
        raise InputError.at(path, f"has settings both in and outside [tool.{_TABLE}]. Use one.")
    return table


def _settings(path: Path, table: Any) -> Settings:
    if faults := list(violations(table, "settings")):
        raise InputError(Problem(path, f"{dotted(at) or _TABLE}: {why}") for at, why in faults)
    models = {name: _model(name, entry) for name, entry in table.get("models", {}).items()}
    plain = {key: value for key, value in table.items() if key not in ("models", "$schema")}
    return Settings(**plain, models=models)


def _model(name: str, entry: dict[str, Any]) -> ModelConfig:
    prices = Prices(**entry["prices"]) if "prices" in entry else None
    return ModelConfig(name, **{**entry, "prices": prices})
