"""All secrecy, as pure functions of loaded facts and a viewer. It has no SQL and no wording."""
