"""The rules of harm and healing: blows, soak, stakes, hazards, frenzy and Rötschreck."""
