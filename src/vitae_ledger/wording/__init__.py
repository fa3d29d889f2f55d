"""Every answer in words, written once for all the front ends.

`headlines`, `events`, `results`, `entries` and `corrections` make sentences from actions and events. The modules whose
names end in `_lines` or `_rows` lay answers out as `Line`s, which a front end marks up.
"""
