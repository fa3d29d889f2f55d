"""The timeline, which gives the state at any point: as seen, as corrected, or inside a scene in the past.

Start with timeline.py. as_seen.py folds the entries in the order they were recorded. amendments.py indexes what later
entries did to earlier ones, and story.py uses that index to put the corrected entries in story order.
"""
