from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skill_evals.skill.document import SkillDocument


def test_a_section_runs_to_the_next_heading_of_its_level_or_higher():
    section = (
        "## A\ntext\n---\n### Sub\n````md\n```\n## B\n```\n````\n- ```sh\n  # a comment\n  ```"
    )
    text = f"---\n## A\n---\n# Title\n{section}\n\n\n# Next\n## B\n"
    assert SkillDocument(text).section("## A") == section


lines = [
    "# A",
    "## B",
    "  ### C",
    "    # D",
    "#E",
    "",
    "text",
    "```",
    "```py",
    "````",
    "~~~",
    "``` `",
]


@given(st.lists(st.sampled_from(lines)))
def test_headings_agree_with_commonmark(chosen):
    text = "\n".join(chosen)
    wanted = [token.map[0] for token in MarkdownIt().parse(text) if token.type == "heading_open"]
    assert [heading.index for heading in SkillDocument(text).headings] == wanted
