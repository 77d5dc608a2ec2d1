title: Turn your notes into a skill
editable: [skills]
form_only: [skills/port-request/SKILL.md]
checks:
  - file:
      path: skills/port-request/SKILL.md
      has: ['\S']
      says: There is no such skill yet. Start it with `skill-eval new skill port-request`.
  - lint:
      - frontmatter-syntax
      - frontmatter-value
      - frontmatter-extension
      - frontmatter-comment
      - frontmatter-typo
      - name-mismatch
      - unfinished-skill
  - file:
      path: skills/port-request/SKILL.md
      has:
        - '^description:(?:.|\n +)*\b(?:ports?|harbou?rs?)\b'
        - '^description:(?:.|\n +)*\bwhen(?:ever)?\b'
      says: >-
        An agent chooses a skill by its description alone. Mention ports there, and say when the
        skill applies, as in "Use when ...".
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide *$']
      says: Head the rules with `## Step 1 — Decide`. A suite finds a step by its exact heading.
  - file:
      path: skills/port-request/SKILL.md
      has:
        - '^## Step 1 — Decide(?:.|\n(?!##? ))*\bACCEPT\b'
        - '^## Step 1 — Decide(?:.|\n(?!##? ))*\bASK\b'
        - '^## Step 1 — Decide(?:.|\n(?!##? ))*\bDECLINE\b'
      says: >-
        Step 1 must name all three answers: ACCEPT, ASK and DECLINE. A model that is given no
        list invents its own words, and then no case can check them.
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide(?:.|\n(?!##? ))*(?:link|URL|address|source|website|\bwhere\b)']
      says: Step 1 does not mention the link to the data, which is what separates ACCEPT from ASK.
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide(?:.|\n(?!##? ))*(?:\btides\b|tidal|inland|landlocked|\bsea\b|\bcoast|tideless|(?:\bno|without|\bnot|n.t)\s+(?:\w+\s+){0,2}tide\b(?!\s+data))']
      says: >-
        Step 1 does not yet turn down a place that has no tides. State the general rule, since the
        next request will not be for a reservoir.
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide(?:.|\n(?!##? ))*(?:\bpaid|\bpay|\bcost|\bfees?\b|\bprice|money|\bcharge|\bbuy|bought|purchas|subscri|commercial|proprietary|\bsold|\bsale|(?:not|n.t|non)[\s-]+(?:\w+\s+){0,2}free|(?:unless|only)[^.]*\bfree|\bfree\b[\s\S]*(?:otherwise|\belse))']
      says: Step 1 does not say what to do when the data has to be paid for. The notes do.
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide(?:.|\n(?!##? ))*(?:\b(?:un)?nam(?:e|ing)|\b(?:which|what)\s+(?:port|harbou?r|place)|identif|specif)']
      says: Step 1 does not say what to do when the request does not name the port. The notes do.
  - file:
      path: skills/port-request/SKILL.md
      has: ['^## Step 1 — Decide(?:.|\n(?!##? ))*(?:[:|>→]|\b(?:if|when|whenever|unless|otherwise|else|for|with|without|that|which|whose|no)\b)']
      says: The words are there, but only as a list. Write a rule for each answer, as in "ASK if ...".
starter_says: There is no such skill yet
hints:
  - Read the notes once for each answer, and list what leads to it. DECLINE has two causes.
  - Write one list item for each answer. Say which wins if two fit, as for a reservoir with no link.
  - 'The first could be: "DECLINE if the place has no tides, or if its data must be paid for."'
solved: >-
  The skill can be read, and Step 1 names the three answers and has words for each condition.
  Whether its rules lead to the right answers is a question for a suite.
