"""The rules for characters, their sheets and lineage, and for the people at the table."""
