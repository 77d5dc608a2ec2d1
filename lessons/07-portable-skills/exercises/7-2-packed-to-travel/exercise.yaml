title: Make a skill's folder work when it is copied alone
editable: [skills, docs]
removes: [docs]
checks:
  - lint:
      - broken-link
      - escaping-link
      - link-outside-skill
      - frontmatter-syntax
      - frontmatter-value
      - frontmatter-extension
      - frontmatter-key
      - frontmatter-typo
      - name-mismatch
  - file:
      path: &skill skills/harbour-names/SKILL.md
      has:
        - '\](\(|:)\s*<?(\./)?references/aliases\.md\b'
        - '\](\(|:)\s*<?(\./)?references/spelling\.md\b'
      says: >-
        The agent needs both pages. Keep a Markdown link to references/aliases.md, and one to
        references/spelling.md.
  - file:
      path: skills/harbour-names/references/spelling.md
      has: ['own\s+tide\s+table', 'Keep\s+its\s+accents', 'Saint\s+in\s+full']
      says: The link leads somewhere, but not to the guide. Bring the text of docs/spelling.md here.
  - file:
      path: skills/harbour-names/references/aliases.md
      has: ['Douvres.*Dover', 'St Malo.*Saint-Malo']
      says: The list of other names has lost its entries. Put them back.
  - file:
      path: *skill
      has: ['^metadata:(?:.|\n+ )*\bowner\W+data-team']
      says: The skill no longer says who owns it. Keep `owner` and its value, under `metadata`.
starter_says: Lint finds
hints:
  - Run `skill-eval lint skills --notes`. A link starts from the skill's own folder.
  - Move docs/spelling.md next to aliases.md, and make both links start with references/.
  - 'In the frontmatter, write `metadata:` on one line, and `owner: data-team` indented below it.'
solved: The folder now holds all that the skill needs, so a copy of it is a whole skill.
