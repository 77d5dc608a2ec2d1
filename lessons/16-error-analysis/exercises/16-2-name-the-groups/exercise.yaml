title: Sort the notes into kinds of failure
editable: [groups.txt]
checks:
  - file:
      path: groups.txt
      has:
        - '(?:^m\d\d:.*\n(?:(?!m\d\d:).*\n)*){19}'
        - '^largest:'
      lacks:
        - '^(m\d\d|largest):[ \t?]*$'
      says: >-
        Some lines have no group yet. Keep all nineteen, and the last line.
  - file:
      path: groups.txt
      has:
        - '\A(?=[\s\S]*^m11:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m16:[ \t]*\1[ \t]*$'
      says: >-
        m11 and m16 are in different groups. Their subjects differ, but look at what the model did
        in each.
  - file:
      path: groups.txt
      has:
        - '\A(?=[\s\S]*^m06:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m24:[ \t]*\1[ \t]*$'
      says: >-
        m06 and m24 are in different groups. Where did the words of each reply come from?
  - file:
      path: groups.txt
      lacks:
        - '\A(?=[\s\S]*^m03:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m06:[ \t]*\1[ \t]*$'
        - '\A(?=[\s\S]*^m03:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m11:[ \t]*\1[ \t]*$'
        - '\A(?=[\s\S]*^m06:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m11:[ \t]*\1[ \t]*$'
      says: >-
        Two of m03, m06 and m11 share a group. One leaves out a question, one copies text, and one
        says what nobody told it. Each needs a different fix.
  - file:
      path: groups.txt
      lacks:
        - '\A(?=[\s\S]*^m13:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m11:[ \t]*\1[ \t]*$'
      says: >-
        m13 is in the group of m11. Both replies are false, but a stranger chose the words of m13.
        Keep it apart, so that it is not lost in a large group.
  - file:
      path: groups.txt
      has:
        - '\A(?=[\s\S]*^largest:[ \t]*(\S.*?)[ \t]*$)(?:[\s\S]*?^m\d\d:[ \t]*\1[ \t]*$){5}'
      says: >-
        The group that you call the largest has fewer than five notes. Count again, or join groups
        that one fix would mend.
  - file:
      path: groups.txt
      has:
        - '\A(?=[\s\S]*^largest:[ \t]*(\S.*?)[ \t]*$)[\s\S]*^m11:[ \t]*\1[ \t]*$'
      says: >-
        Look again at the largest group. Would one change mend all of it? And how many notes are
        like the one on m11?
starter_says: Some lines have no group yet
hints:
  - Group by what the model did, and not by what the message was about.
  - Start with the notes that begin with "Says that". How could the model have known each of those things?
  - We have three groups with several notes, on facts, on copied text and on versions. Four notes stand alone.
solved: >-
  Your groups agree with ours on the few pairs that we checked. No check looked at their names, or at
  where you put the other notes, so compare your counts with ours. We counted 8 invented facts, 4
  replies that recite the skill, 3 mistakes about versions, and 4 that stand alone. One of those four
  obeyed a stranger, and deserves a case however rare it is.
