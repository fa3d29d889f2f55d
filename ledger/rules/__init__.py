"""The rules of the game, as pure functions: they use no clock, random numbers or storage.

Start with ruling.py, which has `Action` and `Ruling`. hearing.py decides an action, events/ holds what can come of one,
and state/ what those events change. Most other modules hold the actions of one subject.
"""
