"""Projections: disposable SQL tables that are made from the entries, so that reads need not replay the chronicle.

projection.py gives their base classes, and runner.py lists them and feeds them entries. projector.py keeps the stored
tables up to date, through the connections of database.py.
"""
