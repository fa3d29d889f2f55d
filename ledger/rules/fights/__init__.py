"""The rules of fights: turns, initiative, weapons, attacks and defenses."""
