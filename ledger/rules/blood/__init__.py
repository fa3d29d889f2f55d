"""The rules of blood: spending it, drinking it, collapsing without it, and blood bonds."""
