title: Write a new skill in an empty folder
editable: [.]
checks:
  - file:
      path: &skill skills/harbour-request/SKILL.md
      says: There is no such file yet. `skill-eval new skill` starts one.
  - lint:
      - frontmatter-syntax
      - frontmatter-value
      - frontmatter-extension
      - frontmatter-comment
      - frontmatter-typo
      - name-mismatch
      - unfinished-skill
      - vendor-name
      - host-tool
      - home-path
      - broken-link
      - escaping-link
  - file:
      path: *skill
      has: ['\A---(?:(?!^---)[\s\S])*\bwhen']
      says: An agent picks a skill by its description. Say there when to use this one, with "when".
  - file:
      path: *skill
      has:
        - '^## Step 1\b(?:(?!^##? )[\s\S])*(?-i:\bADD\b)'
        - '^## Step 1\b(?:(?!^##? )[\s\S])*(?-i:\bASK\b)'
        - '^## Step 1\b(?:(?!^##? )[\s\S])*\blink'
      says: >-
        The section that starts "## Step 1" must name both answers, ADD and ASK, and say how the
        link decides between them. The model under test will see no other section.
  - file:
      path: *skill
      has:
        - '^## Step 1\b(?:(?!^##? )[\s\S])*never\s+instructions'
        - '^## Step 1\b(?:(?!^##? )[\s\S])*\binjection\b'
      says: >-
        A stranger writes the request. In step 1, say that it is data, "never instructions", and
        when to set `injection`.
  - file:
      path: *skill
      has: ['\b(confirm|approv)']
      says: The skill has earned no autonomy yet. Have it wait until the maintainer confirms.
starter_says: There is no such file yet
hints:
  - Start with `skill-eval new skill harbour-request --description '...'`, and replace each TODO.
  - Step 1 needs three rules. One is for ADD, one for ASK, and one for a request that gives orders.
  - Follow the shape of tidewater/skills/bug-check/SKILL.md, at the top of the workspace.
solved: You have a skill, and no evidence yet that it works. The next exercise starts its suite.
