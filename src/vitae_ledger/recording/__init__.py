"""The one way in: permissions, privacy, confirmation, idempotency and the append. Start at `submission.py`."""
