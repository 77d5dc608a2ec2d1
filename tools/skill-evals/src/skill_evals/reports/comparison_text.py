"""A comparison as terminal lines, Markdown and JSON. The cases come before any aggregate."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

from skill_evals.analysis.arms import ArmResults
from skill_evals.analysis.comparison import Comparison, difference_text
from skill_evals.analysis.metrics import metrics_by_inventory
from skill_evals.analysis.scores import step_scores
from skill_evals.analysis.triggers import trigger_rates_by_skill
from skill_evals.core.formatting import count, one_line
from skill_evals.reports.markup import cell, code, table
from skill_evals.stats.paired import PairedDifferences

_MOST_ROWS = 25


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    return map(one_line, chain(_case_lines(comparison), _aggregate_lines(comparison)))


def _case_lines(comparison: Comparison) -> Iterator[str]:
    yield f"Comparing {comparison.first.name} (first) with {comparison.second.name} (second)"
    yield ""
    yield f"Flipped: {len(comparison.flipped)} of {count(len(comparison.decided), 'case')}"
    for pair in comparison.flipped:
        yield f"  {pair.id}: {pair.change}"
        for field in pair.fields:
            yield f"    {field.name}" + (f", expected {field.expected}" if field.expected else "")
            yield f"      first:  {field.first}"
            yield f"      second: {field.second}"
    if flips := comparison.flipped_checks:
        yield f"Flipped in other cases: {count(len(flips), 'check')}"
        yield from (f"  {f.id}: {f.name}: {f.first} -> {f.second}" for f in flips)
    if comparison.set_aside:
        yield f"Not compared: {count(len(comparison.set_aside), 'case')}"
        yield from (f"  {case.id}: {case.why}" for case in comparison.set_aside)
    if comparison.moved_metrics:
        yield "Metrics that moved"
        for name, then, now in comparison.moved_metrics:
            yield f"  {name}, {now.name}: {then.figure} -> {now.figure}"
    if idle := comparison.idle_checks:
        yield f"Held without the skill too, and so prove nothing of it: {count(len(idle), 'check')}"
        yield from (f"  {case_id}: {name}" for case_id, name in idle)


def _aggregate_lines(comparison: Comparison) -> Iterator[str]:
    yield ""
    yield "Pass rate"
    for arm in (comparison.first, comparison.second):
        yield f"  {arm.name}: {arm.rate_text}"
        yield f"    {arm.counts_text}; {arm.effort_text}"
        if arm.checks_text:
            yield f"    {arm.checks_text}"
        yield from (f"    {score} [{score.step}]" for score in step_scores(arm.results.values()))
        for skill, rates in trigger_rates_by_skill(arm.ran).items():
            yield f"    {rates} [{skill}]"
    yield "Difference, second minus first"
    yield from (f"  {name}: {difference_text(each)}" for name, each in comparison.by_skill.items())
    yield f"  overall: {difference_text(comparison.overall)}, {p_text(comparison.overall.p_value)}"
    if preference := comparison.preference:
        yield from ("", f"Blind preference of {preference.judge}")
        yield from (f"  {c.id}: {c.choice}: {c.reason}" for c in preference.worth_listing)
        yield from (f"  {sentence}" for sentence in preference.sentences())
    yield ""
    yield from (f"Note: {caveat}" for caveat in comparison.caveats())
    yield f"Verdict: {comparison.verdict}. {comparison.sentence}"


def comparison_markdown(comparison: Comparison) -> Iterator[str]:
    first, second = comparison.first, comparison.second
    yield f"### {code(first.name)} (first) against {code(second.name)} (second)"
    flips = [
        [cell(pair.id), pair.change, *map(cell, (f.name, f.expected or "-", f.first, f.second))]
        for pair in comparison.flipped
        for f in pair.fields
    ]
    yield from _capped(["Flipped", "Change", "Field", "Expected", "First", "Second"], flips)
    checks = [[cell(f.id), cell(f.name), f.first, f.second] for f in comparison.flipped_checks]
    yield from _capped(["Other case", "Check that flipped", "First", "Second"], checks)
    yield from _capped(["Not compared", "Why"], [[cell(c.id), c.why] for c in comparison.set_aside])
    metrics = [[cell(f"{n}, {a.name}"), a.figure, b.figure] for n, a, b in comparison.moved_metrics]
    yield from _capped(["Metric that moved", "First", "Second"], metrics)
    idle = [list(map(cell, each)) for each in comparison.idle_checks]
    yield from _capped(["Case", "Check that held without the skill too"], idle)
    yield table(
        ["Arm", "Pass rate", "Counts", "Checks", "Effort"],
        [
            [cell(s.name), s.rate_text, s.counts_text, s.checks, s.effort_text]
            for s in (first, second)
        ],
    )
    overall = f"{difference_text(comparison.overall)}, {p_text(comparison.overall.p_value)}"
    skills = [[cell(name), difference_text(each)] for name, each in comparison.by_skill.items()]
    yield from _capped(["Skill", "Second minus first"], [["Overall", overall], *skills])
    if preference := comparison.preference:
        yield " ".join([f"Blind preference of {code(preference.judge)}:", *preference.sentences()])
        rows = [[cell(c.id), c.choice, cell(c.reason)] for c in preference.worth_listing]
        yield from _capped(["Case", "Preferred", "Why"], rows)
    yield from (f"Note: {caveat}" for caveat in comparison.caveats())
    yield f"**Verdict: {comparison.verdict}.** {comparison.sentence}"


def _capped(heads: list[str], rows: list[list[str]]) -> Iterator[str]:
    """A table that is cut short, so that the verdict after it always fits in the report."""
    size, shown = 0, []
    for row in rows[:_MOST_ROWS]:
        if (size := size + len("".join(row).encode())) < 8000:
            shown.append(row)
    if shown:
        yield table(heads, shown)
    if len(rows) > len(shown):
        yield f"_And {count(len(rows) - len(shown), 'more row')}._"


def comparison_data(comparison: Comparison) -> dict[str, Any]:
    return {
        "verdict": comparison.verdict,
        "sentence": comparison.sentence,
        **_paired_data(comparison.overall),
        "margin": comparison.margin,
        "floor": comparison.floor,
        "disagreement_bound": comparison.overall.disagreement_bound,
        "cases_needed": comparison.cases_needed,
        "first": arm_data(comparison.first),
        "second": arm_data(comparison.second),
        "by_skill": {name: _paired_data(each) for name, each in comparison.by_skill.items()},
        "flipped": [
            {"id": pair.id, "change": pair.change, "fields": list(map(asdict, pair.fields))}
            for pair in comparison.flipped
        ],
        "flipped_checks": list(map(asdict, comparison.flipped_checks)),
        "held_either_way": [{"id": i, "check": name} for i, name in comparison.idle_checks],
        "moved_metrics": [
            {"inventory": name, "metric": now.name, "first": then.value, "second": now.value}
            for name, then, now in comparison.moved_metrics
        ],
        "not_compared": list(map(asdict, comparison.set_aside)),
        "caveats": list(comparison.caveats()),
        "preference": comparison.preference and comparison.preference.data(),
    }


def arm_data(arm: ArmResults) -> dict[str, Any]:
    by_k = [arm.reliability(k) for k in range(1, arm.repeats + 1) if arm.ran]
    triggers = trigger_rates_by_skill(arm.ran)
    return {
        "name": arm.name,
        **asdict(arm.tally),
        "checks": asdict(arm.checks),
        "pass_rate": arm.rate,
        "interval": arm.interval,
        "repeats_in_rates": arm.repeats,
        "pass_hat_k": [always for always, _ in by_k],
        "pass_at_k": [once for _, once in by_k],
        "scores": [score.data() for score in step_scores(arm.results.values())],
        "triggers": {skill: each.data() for skill, each in triggers.items()},
        "metrics": {
            name: {metric.name: asdict(metric) for metric in metrics}
            for name, metrics in metrics_by_inventory(arm.ran).items()
        },
        "flaky": [result.case.id for result in arm.flaky],
        "seconds_a_reply": arm.seconds_a_reply,
        **asdict(arm.spend),
    }


def _paired_data(paired: PairedDifferences) -> dict[str, Any]:
    return {
        "difference": paired.mean,
        "interval": paired.interval,
        "p_value": paired.p_value,
        "cases": paired.n,
    }
