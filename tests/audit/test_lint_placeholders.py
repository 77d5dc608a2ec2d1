import pytest

from support.project import run
from support.suites import findings, graded, write_skill

PLUGIN = "plugins/post"
SKILL = f"{PLUGIN}/skills/sorter"
QUIET = ("plugins", "--ignore=no-suite", "--ignore=host-placeholder")


@pytest.fixture(autouse=True)
def plugin(project):
    project.git("init")
    project.write(f"{PLUGIN}/.claude-plugin/plugin.json", {"name": "post"})
    for name in ("shared/rates.md", "skills/sorter/sort.py", "skills/sorter/old rates.md"):
        project.write(f"{PLUGIN}/{name}", "x")


def test_dead_links_behind_placeholders_are_reported(project):
    links = "[a](${CLAUDE_PLUGIN_ROOT}/shared/zones.md)\n[b](${CLAUDE_SKILL_DIR}/stamps.md#top)"
    write_skill(project, SKILL, f"{links}\n[c]({{baseDir}}/sizes.md)")
    assert run("lint", "plugins").out.startswith(
        f"{SKILL}/SKILL.md:5: warning[broken-link] Nothing is at "
        "${CLAUDE_PLUGIN_ROOT}/shared/zones.md, ${CLAUDE_SKILL_DIR}/stamps.md (line 6) and "
        "{baseDir}/sizes.md (line 7).\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Run `python ${CLAUDE_SKILL_DIR}/gone.py --all`.",
        '```sh\n"${CLAUDE_PLUGIN_ROOT}"/gone.py > out\n```',
        "```sh\nuv run -f x {baseDir}/gone.py\n```",
        "Read **{baseDir}/gone.py**.",
        "Write the reply. Then run {baseDir}/gone.py!",
        "See [it][a].\n\n[a]: ${CLAUDE_SKILL_DIR}/gone.py",
    ],
)
def test_a_dead_path_is_found_in_any_kind_of_text(project, text):
    write_skill(project, SKILL, text)
    [found] = findings(*QUIET)
    assert "/gone.py. The agent is sent" in found["message"]


def test_the_script_of_a_hook_is_checked(project):
    write_skill(project, SKILL)
    hook = "hooks:\n  Stop:\n    - command: ${CLAUDE_PLUGIN_ROOT}/stop.sh $CLAUDE_PROJECT_DIR"
    project.edit(f"{SKILL}/SKILL.md", "arrives.", f"arrives.\n{hook}")
    assert graded(*QUIET) == [("note", "frontmatter-extension"), ("warning", "broken-link")]


@pytest.mark.parametrize(
    "text",
    [
        "[a](${CLAUDE_PLUGIN_ROOT}/shared/rates.md) and {baseDir}/sort.py.",
        "[a](<{baseDir}/old rates.md>), [b]({baseDir}/old%20rates.md), `{baseDir}/old rates.md`",
        "[a](${CLAUDE_PROJECT_DIR}/x.md), [b](${CLAUDE_PLUGIN_DATA}/x.md), [c]($ARGUMENTS)",
        "`{baseDir}/<zone>.md`, `{baseDir}/*.md`, `{baseDir}/$0.md`, `{baseDir}/[zone].md`",
        "`python {baseDir}/sort.py > {baseDir}/out.json`",
        "`mkdir -p ${CLAUDE_SKILL_DIR}/cache`",
        "Save the list to `${CLAUDE_SKILL_DIR}/list.md`.",
        "If `{baseDir}/local.md` exists, read it.",
        "Maven's `${baseDir}/target`.",
        "`$CLAUDE_CONFIG_DIR`, `$CLAUDE_CODE_SESSION_ID`, `${CLAUDE_SKILL_DIR:-.}`, `$HOME`",
        "```sh\nARGUMENTS=a\necho ${ARGUMENTS}\n```",
        "`gh pr view $1`, `awk '{print \\$1}' $2`, `WHERE name = '$0'`, $1.50/mo and $20/mo",
    ],
)
def test_what_works_gets_no_finding(project, text):
    write_skill(project, SKILL, text)
    assert graded(*QUIET) == []


@pytest.mark.parametrize(
    ("text", "rule", "said"),
    [
        ("`$CLAUDE_SKILL_DIR/sort.py`", "unfilled-placeholder", "Write ${CLAUDE_SKILL_DIR}."),
        ("`${CLAUDE_SKILLS_DIR}/a`", "unfilled-placeholder", "Write ${CLAUDE_SKILL_DIR}."),
        ("`${CLAUDE_PLUGIN_DIR}/a`", "unfilled-placeholder", "Write ${CLAUDE_PLUGIN_ROOT}."),
        ("Sort ${ARGUMENTS}.", "unfilled-placeholder", "Write $ARGUMENTS."),
        ("`ls -l | awk '{print $5}'`", "argument-clash", "replace $5."),
        ("```sql\nSELECT a FROM b WHERE id = $1\n```", "argument-clash", "replace $1."),
        ("It costs $2/month.", "argument-clash", "replace $2."),
        ("[a]({baseDir}/../../../../../key)", "escaping-link", "out of the project"),
    ],
)
def test_what_would_reach_the_model_wrongly_is_a_warning(project, text, rule, said):
    write_skill(project, SKILL, text)
    [found] = findings(*QUIET)
    assert (found["severity"], found["rule"]) == ("warning", rule)
    assert said in found["message"]


def test_a_plugin_needs_no_manifest_and_a_link_should_stay_inside_it(project):
    (project.root / PLUGIN / ".claude-plugin/plugin.json").unlink()
    write_skill(project, SKILL, "${CLAUDE_PLUGIN_ROOT}/shared/rates.md")
    assert graded(*QUIET) == []
    project.write("plugins/notes.md", "x")
    write_skill(project, SKILL, "${CLAUDE_PLUGIN_ROOT}/../notes.md ${CLAUDE_PLUGIN_ROOT}/gone.md")
    assert graded(*QUIET) == [("warning", "broken-link"), ("note", "link-outside-skill")]


def test_a_project_s_own_skill_has_no_plugin_root(project):
    write_skill(project, ".claude/skills/sorter", "${CLAUDE_PLUGIN_ROOT}/sort.py")
    [found] = findings(".claude/skills", *QUIET[1:])
    assert "This skill is in no plugin" in found["message"]


def test_a_placeholder_is_a_note_unless_the_skill_is_for_one_client(project):
    write_skill(project, SKILL, "Sort $ARGUMENTS.")
    assert graded(*QUIET[:2]) == [("note", "host-placeholder")]
    project.edit(f"{SKILL}/SKILL.md", "arrives.", "arrives.\ncompatibility: Claude Code")
    assert graded(*QUIET[:2]) == []
