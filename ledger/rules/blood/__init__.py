"""Spending blood, drinking it, and running out."""
