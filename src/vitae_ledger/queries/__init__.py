"""The questions that a chronicle answers. Each loads, redacts and words, in that order."""
