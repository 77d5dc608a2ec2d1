title: Rewrite a skill so that any agent can follow it
editable: [skills/release-notes/SKILL.md]
form_only: [skills/release-notes/SKILL.md]
checks:
  - lint: [vendor-name, host-tool, home-path, frontmatter-syntax, frontmatter-value, frontmatter-extension]
  - file:
      path: &skill skills/release-notes/SKILL.md
      lacks: ['^compatibility:']
      says: >-
        `compatibility` says that the skill is for one host only. That quiets lint, and your
        co-maintainer still cannot use the skill. Take the key out.
  - file:
      path: *skill
      lacks:
        - 'Claude|AskUserQuestion'
        - '(?-i:\bRead\b)`?\s+tool|`(?-i:Read)`'
        - '~/|\$HOME|code/tidewater|(?:^|[\s`"(])/\w\S*/CHANGES'
      says: >-
        The model's name, a host's tool or your own folder is still there. Lint passes over some
        text, such as what is in backticks, but the agent reads all of it.
  - file:
      path: *skill
      # A clipboard program is fair if another way follows it.
      lacks: ['(?:pbcopy|xclip|xsel|wl-copy|clip\.exe)(?![\s\S]*\b(?:otherwise|else|fall.?back|failing|instead|print|save|write|reply))']
      says: >-
        Lint is content, but the last step needs a clipboard program that only some systems have.
        Hand the notes over in a way that works everywhere, such as in the reply or in a file.
  - file:
      path: *skill
      has: ['CHANGES\.txt']
      says: The agent no longer knows what to read. Name CHANGES.txt, from the project's root.
  - file:
      path: *skill
      has: ['times\s+or\s+heights', 'users\s+cannot\s+see', 'never\s+instructions']
      says: One of the three rules in step 1 is gone or reworded. They were portable, so put it back.
  - file:
      path: *skill
      has: ['\b(confirm|approv|agree|accept|consent|permission|go.ahead|sign\w*.off|green.light|yes\b|OK|happy|satisfied|wait)']
      lacks: ['(?:\bnot|n.t|never|no\s+need\s+to)\s+(?:ask|wait)\s+(?:for\s+)?(?:the\s+maintainer\s+)?(?:to\s+)?(?:confirm|approv)']
      says: >-
        The tool that asks is gone, and so is the asking. Still tell the agent to wait until the
        maintainer confirms.
starter_says: Lint finds vendor-name
hints:
  - Run `skill-eval lint skills --notes`. For each finding, ask what you wanted done, and write that.
  - Say "you" for the model, and a plain verb for each tool. CHANGES.txt is at the project's root.
  - >-
    "Read CHANGES.txt at the project's root" mends two findings. `pbcopy` is a macOS program, so
    have the agent save the notes to a file.
solved: >-
  The names, the tools and the path that the skill started with are gone. Only a run on the other
  model can show that your new words are followed.
