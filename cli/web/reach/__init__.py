"""The reach: who can get to the page, and the address that its links carry."""
