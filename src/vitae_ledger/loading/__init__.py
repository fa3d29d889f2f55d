"""Loading the unredacted entries and characters that redacting needs. Nothing here knows who is looking.

`Facts` caches them, and looks things up with a `StreamLoader` in a recording or an `IndexedLoader` in a query. The two
loaders are separate modules because a recording must not import SQLAlchemy.
"""
