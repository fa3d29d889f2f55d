"""Playing the story again with some places in other hands."""
