"""Reading SKILL.md files."""
