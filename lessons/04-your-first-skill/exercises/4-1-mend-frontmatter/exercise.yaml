title: Mend the frontmatter of three skills
editable:
  - skills/release-check/SKILL.md
  - skills/find-duplicate/SKILL.md
  - skills/welcome/SKILL.md
checks:
  - lint: [frontmatter-syntax, frontmatter-value, frontmatter-extension, frontmatter-comment, frontmatter-typo, name-mismatch]
  - file:
      path: skills/release-check/SKILL.md
      has: ['^description:(?:.|\n +)*\b(?:when|whenever|before)\b(?:.|\n +)*releas', 'failing\s+test']
      says: Keep the instructions, and a description that says to use the skill before a release.
  - file:
      path: skills/find-duplicate/SKILL.md
      has: ['^description:(?:.|\n +)*\b(?:when|whenever|after)\b(?:.|\n +)*issue', 'one\s+fix']
      says: Keep the instructions, and a description that says to use the skill when an issue arrives.
  - file:
      path: skills/welcome/SKILL.md
      has: ['^description:(?:.|\n +)*(?:welcom|thank|greet)', 'Promise\s+no\s+date']
      says: >-
        An agent chooses a skill by its description alone. Say there what this one does: it
        welcomes, thanks or greets someone. Leave the instructions as they are.
  - file:
      path: skills/welcome/SKILL.md
      has:
        - '^description:(?:.|\n +)*\b(?:when|whenever|before|after)\b'
        - '^description:(?:.|\n +)*(?:first|new|pull|\bPR|contribut)'
      says: >-
        The description says what the skill does. Now add the occasion, as in "Use when ...". The
        instructions tell you who is being welcomed, and for what.
starter_says: Lint finds frontmatter-
hints:
  - Frontmatter is YAML. A colon before a space, and a `#` after one, both mean something there.
  - Put double quotes around a description that has either. A name must be that of its folder.
  - 'For `welcome`, finish this: "Drafts a welcome. Use when someone ...".'
solved: All three can now be read, and each tells an agent when it is wanted.
