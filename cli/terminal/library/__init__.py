"""The commands that the library runs, and their answers in a terminal."""
