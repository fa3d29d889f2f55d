"""Turns an action into a proposed entry, and keeps the story as corrected in agreement with the entries as seen.

Start at `dispatch.py`, which chooses where an action goes. `proposer.py` decides it there, and `rewrite.py` works out
what a correction changes later in the story. Nothing in this package appends an entry.
"""
