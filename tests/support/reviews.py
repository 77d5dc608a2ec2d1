"""A skill that declares a check, and an inventory for it."""

import yaml

DATASET = "evals/terms/records/dataset.yaml"
SKILL = """\
---
name: terms
description: Finds one thing under two names.
metadata:
  document_check:
    title: Terms
    category: Style
    presets: [docs]
    experimental: false
    propose_edits: true
---

Report each Inconsistent Term.
<!-- interactive-only:start -->
Ask the user first.
<!-- interactive-only:end -->
"""
DOC = """\
# Guide

The Department has 12 staff.[^1] It is “small”.
In 2024 the department moved, as planned.

Each folder has an owner. A directory holds files.
"""
CASE = {"title": "Inconsistent Term", "anchor": "the department moved", "severity": "low"}
FOLDER = {"title": "Inconsistent Term", "anchor": "A directory holds files"}
DECOY = {"anchor": 'It is "small"', "reason": "quoted"}


def inventory(project, *records, **grading):
    project.write("skills/terms/SKILL.md", SKILL)
    project.write(DATASET, yaml.safe_dump([{"input": DOC} | each for each in records]))
    project.write("evals/terms/records/step-config.json", {"skill_md": "skills/terms/SKILL.md"})
    project.write("evals/terms/records/grading-schema.json", grading)


def report(expected, line=None, **more):
    quote = {"start_line": line, "end_line": line} if line else {"quote": expected["anchor"]}
    return {"title": expected["title"], "severity": "low"} | quote | more


def edit(original, replacement):
    return {"edits": [{"original_text": original, "replacement_text": replacement}]}
