"""The live page that `vitae serve` shows."""
