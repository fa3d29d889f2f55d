"""The one way in: permissions, confirmation, idempotency and the append."""
