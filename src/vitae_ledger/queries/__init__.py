"""The questions that a chronicle answers. Each is a function of a `View`, and so sees only what is redacted."""
