title: Mend the frontmatter of three skills
editable:
  - skills/release-check/SKILL.md
  - skills/find-duplicate/SKILL.md
  - skills/welcome/SKILL.md
form_only: [skills/welcome/SKILL.md]
checks:
  - lint: [frontmatter-syntax, frontmatter-value, frontmatter-extension, frontmatter-comment, frontmatter-typo, name-mismatch]
  - file:
      path: skills/release-check/SKILL.md
      has:
        - &occasion '^description:(?:.|\n +)*\b(?:when|whenever|before|after|once|if)\b'
        - '^description:(?:.|\n +)*releas'
        - '^description:(?:.|\n +)*test'
        - '^description:(?:.|\n +)*version'
        - '^description:(?:.|\n +)*change\s?log'
        - 'failing\s+test'
      says: >-
        Keep the instructions, and what the description said: the three things that the skill checks,
        and that it is for use before a release.
  - file:
      path: skills/find-duplicate/SKILL.md
      has:
        - *occasion
        - '^description:(?:.|\n +)*issue'
        - '^description:(?:.|\n +)*(?:older|earlier|existing|original|repeat|duplicate|same)'
        - 'one\s+fix'
      says: >-
        Keep the instructions, and what the description said: that the skill finds the older issue,
        and is for use when an issue arrives.
  - file:
      path: skills/welcome/SKILL.md
      has: ['^description:(?:.|\n +)*(?:welcom|thank|greet|hello|acknowledg|repl[iy]|respon|comment|message|note)', 'Promise\s+no\s+date']
      says: >-
        An agent chooses a skill by its description alone. Say there what this one does: it
        welcomes, thanks or greets someone. Leave the instructions as they are.
  - file:
      path: skills/welcome/SKILL.md
      has:
        - *occasion
        - '^description:(?:.|\n +)*(?:first|new|pull|\bPR|contribut)'
      says: >-
        The description says what the skill does. Now add the occasion, as in "Use when ...". The
        instructions tell you who is being welcomed, and for what.
  - file:
      path: skills/welcome/SKILL.md
      has: ['^description:(?:(?: |\n )+[^\s]+){6}']
      says: The description has too few words to choose by. Write a sentence of six words or more.
starter_says: Lint finds frontmatter-
hints:
  - Frontmatter is YAML. A colon before a space, and a `#` after one, both mean something there.
  - Put double quotes around a description that has either. A name must be that of its folder.
  - 'For `welcome`, finish this: "Drafts a welcome. Use when someone ...".'
solved: >-
  The frontmatter of all three can now be read. Whether a description gets its skill chosen takes a
  test of its own, which lesson 13 shows.
