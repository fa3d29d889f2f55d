"""Who may see what, as pure functions of the loaded facts and a viewer. No SQL or sentence is made here.

`viewer` says who is looking. `clearance` and `entry_clearance` decide what that viewer may see, within the lists in
`allowed`. `characters`, `entries` and `recaps` then build redacted copies, whose types are in `seen`.
"""
