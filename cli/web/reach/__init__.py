"""The reach: who can connect to the page, and so which address its links carry."""
