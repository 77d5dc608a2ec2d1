"""Reads one case: `prompt.md`, `case.yaml` or both."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.core.case import CRITICAL, Case
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.folders import TooManyFilesError, read_folder
from skill_evals.core.formatting import fold
from skill_evals.core.work import files_sha256
from skill_evals.suites.readers.building import id_part
from skill_evals.suites.readers.draft import Draft, new_case, reading, with_its_name
from skill_evals.suites.readers.format import mentions
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.plugin_evals import (
    CASE_YAML,
    GRADERS,
    PROMPT_MD,
    is_a_grader,
    suite_of,
)
from skill_evals.suites.readers.plugin_evals.graders import Grader, GraderReader
from skill_evals.suites.readers.plugin_evals.markdown import read_markdown
from skill_evals.suites.readers.plugin_evals.mocks import add_mocks
from skill_evals.suites.readers.plugin_evals.plugin import Plugin
from skill_evals.suites.skills import InstallableSkill, SkillFinder

_USUAL_TURNS = 10
_SETTINGS = ("runs", "model", "timeout_seconds", "allowed_tools")


def read(path: Path, finder: SkillFinder) -> list[Case]:
    plugin = Plugin.around(path)
    evals = _evals_folder(path, plugin)
    owner = plugin.name if plugin else evals.parent.name
    name = "-".join(path.parent.relative_to(evals).parts)
    case = new_case(f"{id_part(owner)}/plugin-evals/{id_part(name)}", path)
    case = reading(case, partial(_read, case, plugin, evals, finder))
    files = (path.with_name(name) for name in (CASE_YAML, PROMPT_MD))
    if case.problems and any(mentions(f, rb"(?i)critical", or_is_empty=False) for f in files):
        case = replace(case, tags=(CRITICAL,))  # A broken file must not make it count for less.
    return [case]


def _evals_folder(path: Path, plugin: Plugin | None) -> Path:
    """A manifest may give the folder another name."""
    named = plugin.evals_folder if plugin else None
    return named if named and named in path.parents[1:] else suite_of(path)


def _read(case: Case, plugin: Plugin | None, evals: Path, finder: SkillFinder) -> Case:
    folder = case.path.parent
    in_yaml = Keys.of_yaml(case.path) if case.path.name == CASE_YAML else Keys.none(case.path)
    flat, body = Keys.none(case.path), ""
    if (folder / PROMPT_MD).exists():
        flat, body = read_markdown(folder / PROMPT_MD)
    execution = in_yaml.part("execution")
    parts = (flat, execution, in_yaml)

    def holder(key: str) -> Keys:
        """Where both files have a key, the frontmatter wins."""
        for part in parts:
            part.ignore(key)
        return next((part for part in parts if key in part), in_yaml)

    graders = _graders(in_yaml, folder)
    draft = Draft(case.path, finder, [], [body or holder("prompt").text("prompt")])
    plugins = _named_plugins(draft, holder("plugins")) or ([plugin] if plugin else [])
    _install(draft, plugins, graders)
    draft.instructions += holder("append_system_prompt").texts("append_system_prompt")
    draft.set_variables(holder("env").part("env"))
    most = holder("max_turns").number("max_turns", _USUAL_TURNS)
    draft.scenario = replace(draft.scenario, max_turns=most)
    _add_context(draft, in_yaml.part("context"))
    prefixes = add_mocks(
        draft, [*reversed(folder.parents[: folder.parents.index(evals) + 1]), folder], plugins
    )
    GraderReader(draft, prefixes).add(graders)
    _name_unread_graders(draft, folder, evals)
    for part in parts:
        part.ignore("expected_outcome", "prompt")
        draft.left_to_the_run(part, *_SETTINGS)
    tags = tuple(dict.fromkeys(holder("tags").texts("tags")))
    draft.unread += [*flat.unread(), *in_yaml.unread()]
    draft.unread += [key for grader in graders for key in grader.keys.unread()]
    return draft.as_case(replace(with_its_name(case, holder("name")), tags=tags))


def _graders(in_yaml: Keys, folder: Path) -> list[Grader]:
    graders = [Grader(keys.text("name"), keys, "") for keys in in_yaml.parts("graders")]
    for path in sorted((folder / GRADERS).glob("*.md")):
        keys, body = read_markdown(path)
        if keys.values or path.name != "README.md":
            graders.append(Grader(keys.text("name", path.stem), keys, body))
    if not graders:
        raise InputError.at(in_yaml.file.path, f"has no graders. Add one to {GRADERS}/.")
    return graders


def _name_unread_graders(draft: Draft, folder: Path, evals: Path) -> None:
    """A file that a grader names, such as its baseline, is none itself."""
    own = folder / GRADERS
    near = {*own.rglob("[!.]*"), *folder.glob("*.md"), *(evals / GRADERS).glob("*.md")}
    near |= {*folder.glob("grader/*"), *folder.glob("checks/*.md"), *folder.glob("grader*.y*ml")}
    for path in sorted(near - {*own.glob("*.md"), folder / PROMPT_MD}):
        if is_a_grader(path) and path.resolve() not in draft.read_from:
            name = Path(os.path.relpath(path, folder)).as_posix()
            draft.checks.append(draft.unsupported(name, f"only {GRADERS}/*.md is read"))


def _named_plugins(draft: Draft, keys: Keys) -> list[Plugin]:
    folder = draft.path.parent
    return [Plugin(draft.find(keys, "plugins", each, folder)) for each in keys.texts("plugins")]


def _install(draft: Draft, plugins: list[Plugin], graders: list[Grader]) -> None:
    skills = [draft.finder.at(path) for plugin in plugins for path in plugin.skills]
    if not plugins or (draft.finder.given and not skills):
        skills = [draft.finder.for_file(draft.path, None)]
    elif not skills:
        skills = [draft.finder.stand_in(draft.path, plugins[0].name)]
        cause = "is for a plugin that has no skills, and only skills can be tested."
        draft.finder.missing[draft.path] = Problem(draft.path, cause)
    draft.plugin = plugins[0].name if plugins else ""
    draft.skills = sorted(skills, key=partial(_least_likely, draft, graders))
    of_skills = {f"{s.name}/{name}": file for s in skills for name, file in s.files.items()}
    for plugin in plugins:
        draft.plugin_files |= plugin.other_files(of_skills)
        # Its skills and commands are installed under their bare names.
        draft.messages[0] = re.sub(rf"^\s*/{re.escape(plugin.name)}:", "/", draft.messages[0])
        if plugin.has_hooks:
            draft.checks.append(draft.unsupported("the plugin's hooks", "they are not installed"))


def _least_likely(draft: Draft, graders: list[Grader], skill: InstallableSkill) -> list[bool]:
    """The skill under test is the one that a grader names, or else the plugin's namesake."""
    is_named = any(skill.name in str(each.keys.values.get("input_match")) for each in graders)
    return [not is_named, not skill.is_called(fold(draft.plugin))]


def _note_what_it_may_read(draft: Draft, context: Keys, beside: Path) -> None:
    """A script finds files from its own place, so an edit to one makes the case another."""
    own = draft.path.parent.resolve()
    hashes = list(draft.scenario.setup_files)
    for folder in dict.fromkeys([own] if beside in own.parents else [own, beside]):
        try:
            files = read_folder(folder, lambda name: name in (CASE_YAML, PROMPT_MD, GRADERS))
        except TooManyFilesError as error:
            context.fail("scaffold_script", f"its folder {error}.")
        hashes.append(files_sha256(files))
    draft.scenario = replace(draft.scenario, setup_files=tuple(hashes))


def _add_context(draft: Draft, context: Keys) -> None:
    folder = draft.path.parent
    for name in context.texts("add_dirs"):
        source = draft.find(context, "add_dirs", name, folder)
        draft.copy(context, "add_dirs", source, source.name if ".." in name else name)
    if script := context.text("scaffold_script", ""):
        draft.find(context, "scaffold_script", script, folder)
        draft.set_up("bash", f"{{evals}}/{script}")
        _note_what_it_may_read(draft, context, (folder / script).resolve().parent)
    if context.text("history_file", ""):
        why = "an earlier conversation cannot be given to an agent"
        draft.checks.append(draft.unsupported("history_file", why))
