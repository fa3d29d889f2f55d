"""Rendering the library's lines for a terminal, or as CSV, Markdown and HTML documents."""
