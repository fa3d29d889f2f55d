"""One module for each task in the help. A command turns arguments into a call to the library."""
