"""The command line and the shell.

`main` starts the process, `dispatch` parses and runs a line, `results` turns the library's result into a `Reply`, and
`output` prints the reply.
"""
