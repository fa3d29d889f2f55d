"""Characters, their sheets and lineage, and the people at the table."""
