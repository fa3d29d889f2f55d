"""Fetching what a question needs, from the entries and the projections. It never asks who is looking."""
