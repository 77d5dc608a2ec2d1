"""Times each kind of work at one size, and at ten times that size.

Usage: scale.py [WORD]. It prints a table of docs/speed.md, or only the rows that have the word, and
exits 1 if CPU or memory grows more than tenfold.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator

from measuring import RUN, SKILL_EVAL, empty_folder, measure, server, write, write_cases

Commands = Iterator[tuple[str, list[str]]]
CHECKS = ["response_contains:BUG"]


def write_skill(name: str) -> None:
    text = f"---\nname: {name}\ndescription: Sorts the mail of {name}. Use for its mail.\n---\n"
    write(f"skills/{name}/SKILL.md", text + "Read the message, and say what kind it is.\n" * 40)


def cases(size: int) -> Commands:
    write_cases(1000 * size)
    yield "10,000 cases: `run --record`", [*RUN, "--record", "recordings", "--out", "run.jsonl"]
    yield "10,000 cases: `run --replay`", [*RUN, "--replay", "recordings"]
    yield "10,000 cases: `lint`", [SKILL_EVAL, "lint", "."]
    yield "10,000 cases: `report --html`", [SKILL_EVAL, "report", "run.jsonl", "--html", "r.html"]


def trigger_sets(size: int) -> Commands:
    for number in range(100 * size):
        write_skill(name := f"team-{number}")
        queries = [{"query": f"Mail {n} of {name}", "should_trigger": n < 5} for n in range(10)]
        write(f"skills/{name}/evals/triggers.json", queries)
    yield "1,000 skills with ten triggers each: `-q`", [SKILL_EVAL, "skills", "-q"]
    yield "1,000 skills with ten triggers each: `list`", [SKILL_EVAL, "list"]
    yield "1,000 skills with ten triggers each: `lint`", [SKILL_EVAL, "lint", "."]


def large_skill(size: int) -> Commands:
    write_skill("mail")
    for number in range(9 * size):
        write(f"skills/mail/references/{number}.md", f"A rule of part {number:3}.\n" * 5000)
    tasks = [{"prompt": f"Sort message {n}.", "assertions": CHECKS} for n in range(50 * size)]
    write("skills/mail/evals/evals.json", tasks)
    yield "A skill of 9 MB with 500 tasks: `run`", [SKILL_EVAL, "skills", *RUN[2:]]


def large_repository(size: int) -> Commands:
    write_cases(20)
    for number in range(5000 * size):
        write(f"src/part-{number // 500}/{number // 20}/{number}.py", f"NUMBER = {number}\n" * 50)
    git = ["git", "-c", "user.name=B", "-c", "user.email=b@example.com", "-c", "gc.auto=0"]
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    write("evals/issue-triage/classify/fixtures/case-1/report.md", "It crashes.")
    yield "A repository of 50,000 files: `--changed`", [*RUN, "--changed", "HEAD"]
    yield "A repository of 50,000 files: `lint evals`", [SKILL_EVAL, "lint", "evals"]


def long_conversation(size: int) -> Commands:
    write_skill("mail")
    turns = [{"user": f"Sort message {n}.", "assertions": CHECKS} for n in range(20 * size)]
    write("skills/mail/evals/evals.json", [{"turns": turns}])
    yield "A conversation of 200 turns: `run`", [SKILL_EVAL, "skills", *RUN[2:], "--tools", "read"]
    yield "A conversation of 200 turns: `show`", [SKILL_EVAL, "show", "mail"]
    yield "A conversation of 200 turns: `report --html`", [SKILL_EVAL, "report", "last", "--html=r"]


def large_log(size: int) -> Commands:
    write_cases(100 * size)
    yield "100,000 trials: `run`", [*RUN, "--repeat", "100"]
    yield "100,000 trials: `report`", [SKILL_EVAL, "report", "last"]
    yield "100,000 trials: `show`", [SKILL_EVAL, "show", "classify/case-99"]


def compare(work: Callable[[int], Commands]) -> Iterator[bool]:
    costs = []
    for size in (1, 10):
        with empty_folder(), server(0):
            costs.append({title: measure(argv) for title, argv in work(size)})
    for (title, small), large in zip(costs[0].items(), costs[1].values(), strict=True):
        cpu, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
        cells = f"{large.cpu:.1f} s | {cpu:.1f} | {large.megabytes:.0f} MB | {memory:.1f}"
        print(f"| {title} | {cells} |", flush=True)
        yield max(cpu, memory) <= 10


if __name__ == "__main__":
    print("| | CPU | Times a tenth | Memory | Times a tenth |\n|---|---|---|---|---|")
    kinds = (cases, trigger_sets, large_skill, large_repository, long_conversation, large_log)
    wanted = [kind for kind in kinds if "".join(sys.argv[1:]) in kind.__name__]
    met = [each for kind in wanted for each in compare(kind)]
    sys.exit(0 if all(met) else "A target was missed.")
