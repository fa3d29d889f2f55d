"""The two readings of a chronicle, as seen and as corrected. The rooms inside keep them in agreement."""
