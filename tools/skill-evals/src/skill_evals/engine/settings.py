"""The settings file: `skill-eval.toml`, or `[tool.skill-eval]` in `pyproject.toml`."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.jsontext import KeyPath, dotted, objects
from skill_evals.core.validation import violations
from skill_evals.models.config import API_KINDS, ModelConfig, Prices, resolve
from skill_evals.suites.project import OWN_SETTINGS

_PYPROJECT = "pyproject.toml"
_TABLE = "skill-eval"
_NOT_PARAMS = {"model", "messages", "system", "stream", "max_tokens"}


@dataclass(frozen=True)
class ExecutionOptions:
    """How a run is carried out. None of it changes what a reply means."""

    jobs: int = 8
    timeout: float = 120
    judge_timeout: float = 120
    fail_fast: bool = False


@dataclass(frozen=True)
class Settings:
    judge: str | None = None
    votes: int = 1
    pace: ExecutionOptions = field(default_factory=ExecutionOptions)
    max_tokens: int | None = None
    constrain: bool = False
    models: dict[str, ModelConfig] = field(default_factory=dict)
    lint_ignore: Sequence[str] = ()

    def model(self, name: str, *, under_test: bool = True) -> ModelConfig:
        """A limit on tokens that suits the model under test could starve the judge."""
        config = resolve(name, self.models)
        if config.kind not in API_KINDS:
            return config
        limit = config.max_tokens or (self.max_tokens if under_test else None)
        return replace(config, constrain=config.constrain or self.constrain, max_tokens=limit)


def load_settings(config: Path | None = None) -> Settings:
    """From the given file, or the first that has settings from the working directory upward."""
    if config is not None:
        return _settings(config, _table(config) or {})
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / OWN_SETTINGS, folder / _PYPROJECT):
            if path.is_file() and (table := _table(path)) is not None:
                return _settings(path, table)
    return Settings()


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
    pace = ExecutionOptions(
        **{key: table[key] for key in ("jobs", "timeout", "judge_timeout") if key in table}
    )
    plain = {
        key: table[key]
        for key in ("judge", "max_tokens", "constrain", "lint_ignore")
        if key in table
    }
    plain["votes"] = int(table.get("votes", 1))
    return Settings(**plain, pace=replace(pace, jobs=int(pace.jobs)), models=models)


def _faults_beyond_the_schema(table: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    for at, part in objects(table):
        for key, value in part.items():
            if at[::2] == ("models", "params") and len(at) == 3 and key in _NOT_PARAMS:
                yield (
                    (*at, key),
                    "is set by the harness. Remove it, or for max_tokens move it up a level.",
                )
            try:
                json.dumps(None if isinstance(value, dict) else value, allow_nan=False)
            except (TypeError, ValueError):
                yield (*at, key), "must not be a date, nan or inf. Quote it, or give a number."


def _model(name: str, entry: dict[str, Any]) -> ModelConfig:
    prices = Prices(**entry["prices"]) if "prices" in entry else None
    return ModelConfig(name, **{**entry, "prices": prices})
