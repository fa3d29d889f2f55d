"""The command line, the shell and the web page. They hold no rule."""
