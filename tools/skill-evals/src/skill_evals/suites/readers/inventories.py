"""Reads a `dataset.yaml`, whose records say what a right review of each document reports."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.check import Criterion, DocumentReviewCheck, ScoringRules
from skill_evals.checks.document_review.citations import CitationRules
from skill_evals.checks.document_review.document import Document, normal
from skill_evals.checks.document_review.files import images_of, open_document
from skill_evals.checks.document_review.inventory import Anchor, Decoy, ExpectedIssue, Inventory
from skill_evals.checks.document_review.issues import numbered, output_spec, with_sources
from skill_evals.checks.document_review.measures import MEANINGS, NO_FALSE_POSITIVE
from skill_evals.core.case import Case, SkillSource, tags_of_a_broken
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.formatting import did_you_mean, listed, show
from skill_evals.core.hashing import digest
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.model import Extras
from skill_evals.core.validation import violations
from skill_evals.core.yamltext import YamlFile, parse_yaml
from skill_evals.documents.conversion import format_of
from skill_evals.skill.declaration import Declaration, read_declaration, without_interactive_parts
from skill_evals.solvers.inputs import DocumentInput
from skill_evals.suites.discovery import FIXTURES
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.readers.fixtures.step import CONFIG, locate_skill
from skill_evals.suites.readers.fixtures.strays import strays_beside_an_inventory
from skill_evals.suites.skill_names import skill_name
from skill_evals.suites.skills import InstallableSkill, SkillFinder

Record = dict[str, Any]

_FILE = "file://"
_KEY_OF_A_RECORD = re.compile(r"^ *(?:expected_issues|decoys):", re.MULTILINE)
_FILE_NAME = re.compile(r"[\w./:-]+\.(?:md|markdown|txt|rst|html?|docx|pdf)")
_NOTES = ("notes", "target_answer", "publication_date")


def review_case(
    case_id: str,
    path: Path,
    check: Declaration,
    document: Document,
    sources: Mapping[str, Document],
    published: object = None,
) -> Case:
    """Both `review` and the evals ask through this, so the evals test what users run.

    The document's images are sought beside `path`.
    """
    sources = sources if check.needs_sources else {}
    images, unsent = images_of(document, path.parent) if "view_images" in check.needs else ([], [])
    lost = [*document.dropped, *(f"the image {name}" for name in unsent)]
    lost += [f"{each} in {name}" for name, source in sources.items() for each in source.dropped]
    dated = f"Published on {published}.\n\n" if published else ""
    given = DocumentInput(
        source=SkillSource(check.path),
        skill_text=check.instructions,
        output_spec=output_spec(
            with_edits=check.propose_edits, with_citations=bool(check.recommend_sources)
        ),
        user_prompt=with_sources(dated + numbered(document), sources),
        extras=Extras(check.reasoning_effort, tuple(images), "web_search" in check.needs),
    )
    warnings = tuple(Problem(path, f"The model is not shown {each}.") for each in lost)
    return Case(case_id, path, given, checks=(DocumentReviewCheck(),), warnings=warnings)


def read(path: Path, finder: SkillFinder) -> list[Case]:
    file = parse_yaml(path, read_text(path))
    if not isinstance(records := file.value or [], list):
        raise InputError([file.problem((), "must be a list of records, each with an `input`.")])
    file.refuse_cut_texts(but_for=("id", "notes", "reason", "rationale", "severity", "skip"))
    files = ProjectFiles(project_root(path.parent))
    config = files.json(path.parent / CONFIG, "step-config")
    if config and "skill_md" in config.value:
        root, skill_file = locate_skill(config)
        skill, files.root = InstallableSkill(skill_file, root), min(root, files.root)
    else:
        skill = finder.for_file(path, None)
    grading = _grading(path, records, files)
    folder = path.parent.parent if path.parent.name == FIXTURES else path.parent
    reader = _Reader(
        file, files, f"{skill.name}/{skill_name(folder)}", _declared(skill, records), grading
    )
    cases = [reader.case(index, record) for index, record in enumerate(records)]
    # In a step's folder, such files are the step's.
    strays = () if path.parent.name == FIXTURES else tuple(strays_beside_an_inventory(path.parent))
    return [replace(case, warnings=(*case.warnings, *strays)) for case in cases]


def _grading(path: Path, records: list[Any], files: ProjectFiles) -> dict[str, Any]:
    file = files.json(path.parent / "grading-schema.json", "inventory-grading")
    reasons = {d.get("reason") for d in _all(records, "decoys") if isinstance(d.get("reason"), str)}
    known = {*MEANINGS, *(f"{NO_FALSE_POSITIVE}{reason}" for reason in reasons)}
    for name in file.value.get("thresholds", {}) if file else ():
        if file and name not in known:
            files.problems.append(
                file.problem(("thresholds", name), f"no such metric. {did_you_mean(name, known)}")
            )
    if files.problems:
        raise InputError(files.problems)
    return {key: value for key, value in file.value.items() if key != "$schema"} if file else {}


def _all(records: list[Any], key: str) -> list[dict[str, Any]]:
    lists = (each.get(key) for each in records if isinstance(each, dict))
    return [
        item for own in lists if isinstance(own, list) for item in own if isinstance(item, dict)
    ]


def _may_lack_its_answer(record: Record) -> bool:
    has_a_place_for_it = "expected_issues" in record or "target_answer" in record
    return has_a_place_for_it and record.get("expected_issues") is None


def _declared(skill: InstallableSkill, records: list[Any]) -> Declaration:
    """Any skill will do. One that declares nothing is asked for edits if they are expected."""
    if declared := read_declaration(skill.path, skill.document):
        return declared
    edits = any(
        each.get("edit_expected") or each.get("edit") for each in _all(records, "expected_issues")
    )
    instructions = without_interactive_parts(skill.path, skill.document)
    return Declaration(skill.path, instructions, skill.name, propose_edits=edits)


@dataclass(frozen=True)
class _Reader:
    file: YamlFile
    files: ProjectFiles
    prefix: str
    check: Declaration
    grading: dict[str, Any]

    def case(self, index: int, record: Any) -> Case:
        name = record.get("id", index + 1) if isinstance(record, dict) else index + 1
        case_id = f"{self.prefix}/{'-'.join(str(name).replace('/', ' ').split())}"
        try:
            if faults := list(violations(record, "inventory-record")):
                raise InputError(self.file.problem((index, *at), why) for at, why in faults)
            case = self._sound_case(case_id, index, record)
        except InputError as error:
            case = Case(case_id, self.file.path, DocumentInput(), problems=error.problems)
            case = replace(case, tags=tags_of_a_broken(record))
        if not case.problems and _may_lack_its_answer(record):
            why = 'lists no expected issue, and so is clean. If it is, say "expected_issues: []".'
            case = replace(case, warnings=(*case.warnings, self.file.problem((index,), why)))
        return replace(case, line=self.file.line((index,)))

    def _sound_case(self, case_id: str, index: int, record: Record) -> Case:
        path, document = self._document((index, "input"), record["input"])
        sources = self._sources(index, record)
        expected = {key: record.get(key) or [] for key in ("expected_issues", "decoys")}
        issues, decoys = [], []
        for at, entry in enumerate(expected["expected_issues"]):
            issues.append(self._expected(document, (index, "expected_issues", at), entry))
        for at, entry in enumerate(expected["decoys"]):
            anchor = self._anchor(document, (index, "decoys", at), entry)
            decoys.append(Decoy(anchor, entry["reason"], entry.get("title", "")))
        inventory = Inventory(document, tuple(issues), tuple(decoys))
        criteria = [Criterion(**each) for each in self.grading.get("criteria", ())]
        rules = ScoringRules(**{**self.grading, "criteria": criteria})
        published, side = record.get("publication_date"), self.check.recommend_sources
        citations = CitationRules(document, side, self._year(index, published)) if side else None
        return replace(
            review_case(case_id, path, self.check, document, sources, published),
            path=self.file.path,
            expected=expected,
            checks=(DocumentReviewCheck(inventory, rules, citations),),
            checks_sha256=digest([expected, self.grading, *filter(None, [side])]),
            metadata={key: str(record[key]) for key in _NOTES if record.get(key) is not None},
            tags=tuple(record.get("tags", ())),
            skip=record.get("skip"),
        )

    def _year(self, index: int, published: object) -> int:
        if found := re.search(r"\b\d{4}\b", str(published)):
            return int(found[0])
        why = "needs a publication_date with a year, to score the sources that are recommended."
        raise InputError([self.file.problem((index,), why)])

    def _sources(self, index: int, record: Record) -> dict[str, Document]:
        if bool(record.get("sources")) != self.check.needs_sources:
            why = "needs sources, as its check has needs_sources. Add them."
            if not self.check.needs_sources:
                why = "has sources, which its check does not read. Give that needs_sources: true."
            raise InputError([self.file.problem((index,), why)])
        sources = {}
        for number, entry in enumerate(record.get("sources", ())):
            at = (index, "sources", number)
            if isinstance(entry, str):
                path, source = self._document(at, entry)
                name = path.name
            else:
                name, source = entry["name"], Document(entry["text"])
            if name in sources:
                raise InputError([self.file.problem(at, "has the name of another. Rename it.")])
            sources[name] = source
        return sources

    def _document(self, at: KeyPath, written: str) -> tuple[Path, Document]:
        """With the file that holds it."""
        relative, folder = written.removeprefix(_FILE).strip(), self.file.path.parent
        if not written.startswith(_FILE):
            if key := _KEY_OF_A_RECORD.search(written):
                cause = f"has the line {key[0].strip()}, which is taken for text. Indent it less"
                raise InputError([self.file.problem(at, f"{cause}, or put the text in a file.")])
            if _FILE_NAME.fullmatch(relative):
                cause = f"is taken for text. For that file, write {_FILE}{relative}"
                raise InputError([self.file.problem(at, cause)])
            return self.file.path, Document(written)
        above = (each for each in (folder, *folder.parents) if each.is_relative_to(self.files.root))
        path = next(
            (each / relative for each in above if os.access(each / relative, os.F_OK)), None
        )
        if path is None:
            cause = f"{show(relative)} is not in this folder or one above it. Correct the path."
            raise InputError([self.file.problem(at, cause)])
        self.files.confine(path)
        return path, open_document(path) if format_of(path) else Document(read_text(path))

    def _expected(self, document: Document, at: KeyPath, entry: Record) -> ExpectedIssue:
        if not (entry.get("title") or entry.get("anchor")):
            raise InputError([self.file.problem(at, "needs a title or an anchor. Add one.")])
        plain = ("title", "required", "severity", "edit_expected", "rationale", "line")
        return ExpectedIssue(
            self._anchor(document, at, entry) if entry.get("anchor") else None,
            id=str(entry.get("id", "")),
            **{key: entry[key] for key in plain if entry.get(key) is not None},
            **{key: tuple(phrases) for key, phrases in entry.get("edit", {}).items()},  # type: ignore[arg-type]
        )

    def _anchor(self, document: Document, at: KeyPath, entry: Record) -> Anchor:
        text, stated = entry["anchor"], entry.get("line")
        if document.converted_from and len(spans := document.find(text)) == 1:
            return Anchor(text, document.line_at(spans[0][0]), spans[0])  # Nobody sees its lines.
        lines = [n for n, line in enumerate(document.lines, 1) if normal(text) in normal(line)]
        if stated in lines or (stated is None and len(lines) == 1):
            line = stated or lines[0]
            whole = document.span_of_lines(line, line)
            on_it = (s for s in document.find(text, range(line, line + 1)) if s[0] >= whole[0])
            return Anchor(text, line, next((s for s in on_it if s[1] <= whole[1]), whole))
        where = f"is on line {listed(list(map(str, lines)))}" if lines else "is on no one line"
        advice = "Give the right `line`, or lengthen it." if lines else "Copy it from the input."
        raise InputError(
            [self.file.problem((*at, "anchor"), f"{show(text, 60)} {where}. {advice}")]
        )
