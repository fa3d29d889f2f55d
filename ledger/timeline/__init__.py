"""What the state was at any point: as seen, as corrected, or inside a scene in the past."""
