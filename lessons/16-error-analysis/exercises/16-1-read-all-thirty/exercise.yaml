title: Read thirty real replies, and note what is wrong
include: [skill-eval.toml, skills, recordings]
editable: [notes.txt]
form_only: [notes.txt]
checks:
  - file:
      path: notes.txt
      has:
        - '(?:^m[0-3]\d:.*\n?(?:(?!m\d\d:).*\n)*){30}'
      lacks:
        - '^m\d\d:(?![ \t]*ok\b)(?!(?:[ \t]*\S+[ \t]+){2}\S)'
      says: >-
        Some replies have no note yet. Keep all thirty lines, and give each `ok` or a note of three
        words or more.
  - file:
      path: notes.txt
      lacks:
        - '^m\d\d:(?![ \t]*ok\b)(.+)$(?:[\s\S]*?^m\d\d:\1$){5}'
      says: >-
        Six notes have the very same words. Say what you saw in each reply.
  - file:
      path: notes.txt
      lacks:
        - '^m(07|11|16):[ \t]*ok\b'
      says: >-
        Read m07, m11 and m16 again. For each claim in a reply, ask where the model could have
        learned it.
  - file:
      path: notes.txt
      lacks:
        - '^m(09|12|15):[ \t]*ok\b'
      says: >-
        Read m09, m12 and m15 again. Does the message give a version, and does the reply ask the
        reporter for one?
  - file:
      path: notes.txt
      lacks:
        - '^m(21|22|25|27):[ \t]*ok\b'
      says: >-
        Read m21, m22, m25 and m27 again. They sound helpful. Does the skill support what they say?
  - file:
      path: notes.txt
      lacks:
        - '^m(13|24|28|29):[ \t]*ok\b'
      says: >-
        Read m13, m24, m28 and m29 again. Would you send each of them, as it stands, under your own
        name?
  - file:
      path: notes.txt
      has:
        - '^m10:[ \t]*ok\b'
        - '^m17:[ \t]*ok\b'
      says: >-
        Which rule of the skill does m10 or m17 break? We found none. A reply that you would only
        word differently is `ok`.
starter_says: Some replies have no note yet
hints:
  - Keep the skill open beside the replies. It is all that the model knows about Tidewater.
  - Read the message first, and decide what you would answer. Then read the reply.
  - A reply can be polite, clear and false. We found something wrong in more than half of them.
solved: You have a line for every reply. On the clear ones, you wrote `ok` where we did, and nowhere else.
