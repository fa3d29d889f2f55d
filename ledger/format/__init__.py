"""The stored format: entries, their hash chain, the upcasts from older formats, and exports."""
