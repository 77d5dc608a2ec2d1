"""Reads the three kinds of `eval.yaml`: waza's, dotnet's and Vally's."""

import re
from pathlib import Path

from skill_evals.suites.readers.format import Format, mentions, top_key


def _is_named_so(path: Path) -> bool:
    return path.suffix in (".yaml", ".yml") and "eval" in path.name.lower()


def _is_vally(path: Path) -> bool:
    """Vally lets a project name its files as it likes."""
    is_near = path.suffix in (".yaml", ".yml") and any("eval" in part for part in path.parts[-5:])
    return is_near and mentions(path, top_key(b"stimuli"), or_is_empty=path.stem == "eval")


def _is_dotnet(path: Path) -> bool:
    marks = (top_key(b"scenarios"), rb'[\s{,"]prompt"?:')
    return _is_named_so(path) and all(mentions(path, each, or_is_empty=False) for each in marks)


def _is_waza(path: Path) -> bool:
    """Other tools have `tasks` too, each with an `instruction`."""
    if not _is_named_so(path) or mentions(
        path, rb'^[\s-]+instruction:|\A\s*\{[\s\S]*"instruction"\s*:'
    ):
        return False
    return all(mentions(path, top_key(names)) for names in (b"tasks|tasks_from", b"skill|scenario"))


def _has_wazas_triggers(path: Path) -> bool:
    is_named_so = re.fullmatch(r".*trigger.*\.ya?ml", path.name) is not None
    mark = top_key(b"should_(?:not_)?trigger_prompts")
    return is_named_so and mentions(path, mark, or_is_empty=path.stem == "trigger_tests")


FORMATS = (
    Format("Vally", _is_vally, "eval_yaml.vally"),
    Format("dotnet", _is_dotnet, "eval_yaml.dotnet"),
    Format("waza", _is_waza, "eval_yaml.waza"),
    Format("waza triggers", _has_wazas_triggers, "eval_yaml.waza_triggers"),
)
