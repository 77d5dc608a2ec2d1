title: Write a description that says what, when and when not
include: [skills/changelog-entry, skills/usage-help]
editable: [skills/port-request/SKILL.md]
form_only: [skills/port-request/SKILL.md]
checks:
  - file:
      path: &skill skills/port-request/SKILL.md
      has: ['^description:(?:(?:[ \t\r]|\n(?=[ \t]))+\S+){15}']
      says: >-
        The description has fewer than 15 words. It is all that a model sees when it chooses.
  - file:
      path: *skill
      lacks: ['^description:(?:(?:[ \t\r]|\n(?=[ \t]))+\S+){72}']
      says: >-
        The description has over 70 words. Every request pays for it, so leave the steps to the
        body.
  - file:
      path: *skill
      has: ['^description:(?:.|\n[ \t])*\b(?<!bug-)(check|draft|repl|answer|respon|review|vet|verif|validat|accept|assess|evaluat|handl|triag)']
      says: >-
        Say what the skill does. The body has two verbs for it.
  - file:
      path: *skill
      has: ['^description:(?:.|\n[ \t])*\b(when|whenever|if|use\s+(it\s+|this\s+|this\s+skill\s+)?(for|on|to))\b']
      says: >-
        Say when to use the skill, as in "Use when ...".
  - file:
      path: *skill
      has: ['^description:(?:.|\n[ \t])*\b(harbou?r|marina|station|town|place|location)']
      says: >-
        People do not always say "port". Use one of their other words too.
  - file:
      path: *skill
      has: ['^description:(?:.|\n[ \t])*\b(not|never|instead|except|rather|unless|don.t|leave|skip|exclud\w+)\b', '^description:(?:.|\n[ \t])*\b(wrong|incorrect|inaccurate|error|bug|mistake|fault|existing|already)']
      says: >-
        Say what the skill is not for, as in "Not for ...". Which requests about a port belong to
        a sibling?
  - file:
      path: *skill
      lacks: ['^description:(?:.|\n[ \t])*\b(Bergen|Lagos|Dover)\b']
      says: >-
        The description names a place from the queries. That may pass those queries, and helps
        with no other. Describe the kind of request.
  - file:
      path: *skill
      has: ['^People ask us to add a port[\s\S]*public source of tide data[\s\S]*a matter for bug-check']
      says: >-
        Leave the body as it was. It plays no part in the choice.
  - lint: all
starter_says: fewer than 15 words
hints:
  - Each of the body's three paragraphs gives you one part of the description.
  - 'Use three sentences: "Checks ... Use when ... Not for ...".'
  - The request is for a harbour that is missing. Wrong times for one that we have are not for this skill.
solved: >-
  Your description is of the right length, and has a word that we look for in each of the three
  parts. Only a run on a live model can show that it fires.
