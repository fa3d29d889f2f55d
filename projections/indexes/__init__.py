"""The smaller projections, which find entries and characters without reading the whole stream."""
