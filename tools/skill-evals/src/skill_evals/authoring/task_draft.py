"""A draft task: a conversation's turns, fakes for its calls, and checks for a person to confirm."""

import glob
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Any

from skill_evals.authoring.conversations import Conversation, Exchange
from skill_evals.authoring.masking import HOME, MASK, Masker
from skill_evals.authoring.recorded_calls import ProgramCall, program_calls, server_calls
from skill_evals.authoring.scaffold import Files, as_json, slug
from skill_evals.checks.tool_kinds import kind_of
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import listed, shorten
from skill_evals.core.scenario import Response
from skill_evals.core.work import stays_inside
from skill_evals.suites.readers.tasks import TASKS
from skill_evals.suites.readers.tasks.task_checks import UNCONFIRMED
from skill_evals.suites.skill_names import skill_name

Entry = dict[str, Any]

_ALWAYS_TO_CONFIRM = (
    "The checks say what was done, not what is right. Correct them, and add what the reply needs.",
    "Read it for secrets. Keys of known shapes and home paths are masked, and nothing else.",
)
_PLAIN_WORD = re.compile(r"\w[\w.#/-]*")
_MOST_WORDS = 3


def draft_files(conversation: Conversation, skill: Path) -> Files:
    """It gets a file of its own, so that no file of the user's is rewritten."""
    name, folder = skill_name(skill.parent), skill.parent / "evals"
    draft = _Draft(conversation, name, Masker(conversation.folder))
    label = slug(
        " ".join(["draft", *draft.masker.text(conversation.exchanges[0].user).split()[:4]])
    )
    labels = chain([label], (f"{label}-{number}" for number in count(2)))
    if (folder / TASKS).exists():
        taken = (folder / TASKS).read_bytes()
        label = next(
            n for n in labels if not (folder / n).exists() and f'"{n}"'.encode() not in taken
        )
        folder /= label
    return {folder / TASKS: as_json({"skill_name": name, "evals": [draft.entry(label)]})}


@dataclass(frozen=True)
class _Draft:
    conversation: Conversation
    skill: str
    masker: Masker

    def entry(self, label: str) -> Entry:
        exchanges = self.conversation.exchanges
        turns = [self._turn(number, each) for number, each in enumerate(exchanges)]
        entry: Entry = {
            "id": label,
            UNCONFIRMED: [*_ALWAYS_TO_CONFIRM, *self.conversation.doubts, *self._doubts()],
            "_from": self.conversation.source,
            "_its_case_checked": self.conversation.checked,
            "stubs": self._stubs(),
            "mcp": self._servers(),
        }
        if len(turns) > 1:
            entry["turns"] = turns
        else:
            entry |= {"prompt": turns[0].pop("user"), **turns[0]}
        return dict(self.masker.value(_without_empty(entry)))

    @cached_property
    def _programs(self) -> list[list[ProgramCall]]:
        """For each turn."""
        return [list(program_calls(each)) for each in self.conversation.exchanges]

    def _turn(self, number: int, exchange: Exchange) -> Entry:
        ran = list(dict.fromkeys(map(self._glob, self._programs[number])))
        so_far = [" ".join([c.program, *c.words]) for c in chain(*self._programs[: number + 1])]
        # What waited for the user's next message may have needed that message.
        later = dict.fromkeys(map(self._glob, chain(*self._programs[number + 1 : number + 2])))
        not_yet = [each for each in later if not any(fnmatchcase(text, each) for text in so_far)]
        tools = dict.fromkeys(f"{call.server}/{call.tool}" for call in server_calls(exchange))
        earlier = [name for each in self.conversation.exchanges[:number] for name in each.skills]
        loads = self.skill in exchange.skills and self.skill not in earlier
        expect: Entry = {
            "skills": {"loaded": [self.skill] if loads else []},
            "commands": {"ran": ran, "not_ran": not_yet},
            "tools": {"used": list(tools)},
            "files": {name: {"exists": True} for name in self._written(exchange)},
        }
        expect = _without_empty({key: _without_empty(each) for key, each in expect.items()})
        said = shorten(self.masker.text(exchange.reply), 500)
        return _without_empty({"user": exchange.user, "expect": expect, "_reply_was": said})

    def _glob(self, call: ProgramCall) -> str:
        """Its program and first words, as flags differ from run to run."""
        masked = self.masker.text(" ".join(call.words)).split()
        return (
            " ".join([call.program, *takewhile(_PLAIN_WORD.fullmatch, masked[:_MOST_WORDS])]) + "*"
        )

    def _stubs(self) -> Entry:
        answers: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for call in chain(*self._programs):
            answers[call.program][self._arguments(call)].append(_answer(call.response))
        return {name: _rules("args", rules) for name, rules in answers.items()}

    def _arguments(self, call: ProgramCall) -> str:
        """What is masked or unknown will differ in a trial, and so becomes a `*`."""
        written = " ".join(call.words)
        if (masked := self.masker.text(written)) == written and call.is_whole:
            return written
        parts = re.split(f"{re.escape(MASK)}|{HOME}", masked)
        return "*".join(map(glob.escape, parts)) + ("" if call.is_whole else "*")

    def _servers(self) -> Entry:
        answers: dict[tuple[str, str], dict[str, list[Entry]]] = defaultdict(dict)
        for call in chain(*map(server_calls, self.conversation.exchanges)):
            given = call.input if isinstance(call.input, dict) else {}
            # A key with `$` would be read as a matcher, and a masked value would never fit.
            plain = {k: v for k, v in given.items() if self._is_plain({k: v})}
            answer = {"error" if call.response.exit else "result": call.response.stdout or "Done."}
            answers[call.server, call.tool].setdefault(json.dumps(plain), []).append(answer)
        servers: Entry = defaultdict(dict)
        for (server, tool), own in answers.items():
            rules = _rules("input", own)
            servers[server][tool] = [{**each, "input": json.loads(each["input"])} for each in rules]
        return servers

    def _is_plain(self, value: Entry) -> bool:
        return self.masker.value(value) == value and '"$' not in json.dumps(value)

    def _written(self, exchange: Exchange) -> list[str]:
        if exchange.written:
            return [name for name in exchange.written if _can_be_checked(name)]
        return self._paths(exchange, ("write", "edit"))

    def _paths(self, exchange: Exchange, kinds: Sequence[str]) -> list[str]:
        """Those in the project that tools of these kinds were given."""
        calls = (c for c in exchange.calls if kind_of(c.name) in kinds and not c.was_only_tried)
        inputs = [call.input for call in calls if isinstance(call.input, dict)]
        changes = (each for given in inputs for each in given.get("changes") or [given])
        kept = (each for each in changes if isinstance(each, dict) and each.get("kind") != "delete")
        named = (each.get("file_path") or each.get("path") for each in kept)
        paths = (posixpath.normpath(self.masker.text(str(each))) for each in filter(None, named))
        return list(dict.fromkeys(filter(_can_be_checked, paths)))

    def _doubts(self) -> Iterator[str]:
        if guessed := [self._glob(call) for call in chain(*self._programs) if call.is_a_guess]:
            names = listed(list(dict.fromkeys(guessed)))
            yield f"Correct the output of {names}, which shared a line with other commands."
        read = (p for each in self.conversation.exchanges for p in self._paths(each, ("read",)))
        if needed := [name for name in dict.fromkeys(read) if "skills/" not in name]:
            yield f'Give it, under "files" or "workspace", what it read: {listed(needed, 10)}.'


def _can_be_checked(name: str) -> bool:
    is_seen = NEVER_KEPT.isdisjoint(name.split("/")) and not set(name) & set(f"*?${HOME}")
    return stays_inside(name) and is_seen


def _answer(response: Response) -> Entry:
    return {key: value for key, value in vars(response).items() if value}


def _rules(key: str, answers: dict[str, list[Entry]]) -> list[Entry]:
    """One answer for each call, unless they were all the same."""
    return [
        {key: wanted, **(own[0] if own.count(own[0]) == len(own) else {"responses": own})}
        for wanted, own in answers.items()
    ]


def _without_empty(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value}
