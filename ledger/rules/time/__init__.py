"""The rules of passing time: nights, jumps and torpor."""
