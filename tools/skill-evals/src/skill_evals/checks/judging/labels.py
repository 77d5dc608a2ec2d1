"""Labels: people's answers to judged checks. They settle checks, and test a judge."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skill_evals.core.check import Question, Ruling
from skill_evals.core.errors import InputError
from skill_evals.core.files import JsonFile, read_json_lines
from skill_evals.core.hashing import digest
from skill_evals.core.jsontext import dumps
from skill_evals.core.records import newer_version
from skill_evals.core.validation import validate

LABELS = "labels.jsonl"
FORMAT_VERSION = 1
BY_LABEL = "label by "


@dataclass(frozen=True)
class Label:
    """One person's answer to a judged question about one reply.

    `value` is true or false, or a level of the question's scale.
    """

    value: bool | int
    by: str
    id: str
    input: str
    question: Question
    reply_sha256: str | None = None
    reason: str = ""

    @property
    def key(self) -> str:
        return label_key(self.input, self.reply_sha256, self.question)

    def ruling(self, question: Question | None = None) -> Ruling:
        return (question or self.question).ruling(self.value, self.reason, BY_LABEL + self.by)

    def line(self) -> str:
        """The label as a line of JSON, with the keys that a person may want to edit first."""
        question = self.question
        record = {
            "label": self.value,
            "by": self.by,
            "reason": self.reason,
            "id": self.id,
            "check": question.name,
            "criterion": question.criterion,
            "reference": question.reference and json.loads(question.reference),
            "scale": {str(level): anchor for level, anchor in question.scale} or None,
            "pass_at": question.pass_at,
            "candidate": json.loads(question.candidate),
            "input": self.input,
            "reply_sha256": self.reply_sha256,
            "version": FORMAT_VERSION,
        }
        may_be_null = {"candidate", "reference"} if question.reference else {"candidate"}
        kept = {k: v for k, v in record.items() if v is not None or k in may_be_null}
        return dumps(kept) + "\n"


class Labels:
    """A set of labels, with one for each question.

    A person's later label replaces their earlier one. Where people differ, the lowest counts.
    """

    def __init__(self, labels: Iterable[Label] = ()) -> None:
        latest = {(label.key, label.by): label for label in labels}
        self.by_key: dict[str, Label] = {}
        self.disputed: set[str] = set()
        for (key, _), label in latest.items():
            if self.by_key.get(key, label).value != label.value:
                self.disputed.add(key)
            self.by_key[key] = min(self.by_key.get(key, label), label, key=lambda each: each.value)

    def find(self, task_input: str, reply_sha256: str, question: Question) -> Label | None:
        return self.by_key.get(label_key(task_input, reply_sha256, question))


def label_key(task_input: str, reply_sha256: str | None, question: Question) -> str:
    """A hash of the input, the reply and the question. If any changes, the label is void."""
    asked = [question.criterion, question.reference, question.scale, question.candidate]
    return digest([task_input, reply_sha256, asked])


def read_labels(path: Path) -> Labels:
    return Labels(map(_label, read_json_lines(path)))


def _label(line: JsonFile) -> Label:
    if newer := newer_version(line.value, FORMAT_VERSION):
        raise InputError([line.problem((), newer)])
    validate(line, "labels")
    record: dict[str, Any] = line.value
    if "criterion" not in record and "reference" not in record:
        raise InputError([line.problem((), "needs a criterion or a reference. Add one.")])
    scale = tuple(sorted((int(level), text) for level, text in record.get("scale", {}).items()))
    question = Question(
        name=record.get("check", "answer"),
        candidate=dumps(record["candidate"]),
        criterion=record.get("criterion"),
        reference=dumps(record["reference"]) if "reference" in record else None,
    ).on_scale(scale, record.get("pass_at"))
    if not question.admits(record["label"]):
        raise InputError([line.problem(("label",), f"must be {question.answers}.")])
    name = record.get("id", f"line-{line.first_line}")
    reply, reason = record.get("reply_sha256"), record.get("reason", "")
    return Label(record["label"], record["by"], name, record["input"], question, reply, reason)
