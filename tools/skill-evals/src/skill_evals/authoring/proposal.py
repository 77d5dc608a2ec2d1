"""Turns a model's draft and its review into a `rubric.yaml` in which nothing is approved."""

import contextlib
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from skill_evals.authoring.criteria import DraftPrompt, DraftReviewPrompt, Entry
from skill_evals.checks.judging.structured import ask_structured
from skill_evals.core import jsontext
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import visible
from skill_evals.core.model import Model, Request
from skill_evals.core.placeholders import PLACEHOLDER
from skill_evals.suites.readers.fixtures.expected import is_matcher, matcher_faults
from skill_evals.suites.readers.fixtures.rubric import FORMAT_VERSION

_PREAMBLE = """\
# A model drafted these criteria. None is checked until a person has read it and set its status
# to approved. Edit freely, and set the others to rejected.
# To gate the suite's score, add a line such as `threshold: 0.8`.
"""


@dataclass(frozen=True)
class Proposal:
    """Criteria that a model drafted for a rubric, with a second model's review.

    If the review failed, `review_error` says why. The draft is kept, since it was paid for.
    """

    goal: str
    criteria: list[Entry]
    missing: Sequence[str] = ()
    review_error: str = ""

    def text(self, drafted_by: str) -> str:
        head = {"version": FORMAT_VERSION, "goal": self.goal, "drafted_by": drafted_by}
        if self.missing:
            head["not_covered"] = list(self.missing)
        entries = (textwrap.indent(_yaml([criterion]), "  ") for criterion in self.criteria)
        return f"{_PREAMBLE}{_yaml(head)}criteria:\n" + "\n".join(entries)


async def propose(drafting: DraftPrompt, drafter: Model, reviewer: Model) -> Proposal:
    request = Request("propose", drafting.prompt(), drafting.output_schema)
    draft = _with_unique_ids(await ask_structured(drafter.ask, drafting, request))
    reviewing = DraftReviewPrompt(drafting.goal, draft)
    request = Request("review", reviewing.prompt(), reviewing.output_schema)
    try:
        review = await ask_structured(reviewer.ask, reviewing, request)
    except ModelError as error:
        return Proposal(drafting.goal, [_entry(each, None) for each in draft], (), str(error))
    reviews = {each["id"]: each for each in review["reviews"]}
    criteria = [_entry(each, reviews[each["id"]]) for each in draft]
    return Proposal(drafting.goal, criteria, review.get("missing", ()))


def _with_unique_ids(draft: list[Entry]) -> list[Entry]:
    by_id: dict[str, Entry] = {}
    for number, entry in enumerate(draft, 1):
        name = "-".join(re.findall(r"[^\W_]+", entry.get("id", "").lower()))[:60] or "criterion"
        while name in by_id:
            name = f"{name}-{number}"
        known = ("criterion", "check", "field", "scale", "must")
        by_id[name] = {"id": name, **{key: entry[key] for key in known if key in entry}}
    return list(by_id.values())


def _entry(drafted: Entry, review: Entry | None) -> Entry:
    """Built key by key, so that nothing a model says can set the status."""
    kind = drafted["check"]
    entry = {"id": drafted["id"], "status": "proposed", "check": kind}
    entry["criterion"] = drafted["criterion"].strip()
    if field := drafted.get("field", "").strip(" .[]"):
        entry["field"] = field
    anchors = [anchor.strip() for anchor in drafted.get("scale", []) if anchor.strip()]
    if kind == "code":
        entry["must"] = _matcher(drafted.get("must"))
    elif len(anchors) > 1:
        entry["scale"] = dict(enumerate(anchors))
    if review is None:
        return entry | {"review": "none was given"}
    comment = f"{review['verdict']}: {review['comment'].strip()}"
    if review.get("check", kind) != kind:
        comment += f" It would have a {review['check']} check."
    return entry | {"review": comment}


def _matcher(written: Any) -> Any:
    with contextlib.suppress(ValueError):
        matcher = jsontext.loads(written) if isinstance(written, str) else written
        if is_matcher(matcher) and not any(matcher_faults({"must": matcher})):
            return matcher
    return f"{PLACEHOLDER}: a value or a matcher, such as {{$max_length: 600}}"


def _yaml(value: Any) -> str:
    return visible(yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=96))
