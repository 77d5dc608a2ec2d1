title: Write a new skill in an empty folder
editable: [.]
form_only: [skills/harbour-request/SKILL.md]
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
      lacks:
        - '(^[-*\d. ]*|\. )(?-i:Answer |Say |It is )?\W?(?-i:ADD)\W+(if|when) [^.,;|\n]*\b(no|without a) link'
        - '(^[-*\d. ]*|\. )(?-i:Answer |Say |It is )?\W?(?-i:ASK)\W+(if|when) (it|the request) has a link to (the harbour.s |the )?tide data\.'
      says: >-
        A rule is the wrong way round. A link to the tide data earns ADD, and no link earns ASK.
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
      has: ['\b(confirm|approv|agree|consent|permission|go.ahead|says? (so|yes))']
      lacks: ['(do not|don.t|never|no need to) wait (for|until)']
      says: The skill has earned no autonomy yet. Have it wait until the maintainer confirms.
starter_says: There is no such file yet
hints:
  - Start with `skill-eval new skill harbour-request --description '...'`, and replace each TODO.
  - Step 1 needs three rules. One is for ADD, one for ASK, and one for a request that gives orders.
  - Follow the shape of tidewater/skills/bug-check/SKILL.md, at the top of the workspace.
solved: >-
  You have a skill that lint accepts, and no evidence yet that it works. The next exercise starts
  its suite.
