"""Spending blood, drinking it, running out, and the bonds that it makes."""
