from vitae_ledger.ledger.store.atomic_files import publish as publish  # FORWARD  # noqa: I001  # fmt: skip
from vitae_ledger.ledger.store.atomic_files import sync as sync  # FORWARD  # fmt: skip
from vitae_ledger.ledger.store.atomic_files import staging_file as staging_file  # FORWARD  # fmt: skip
from vitae_ledger.ledger.store.atomic_files import free_numbered_name as free_numbered_name  # FORWARD  # fmt: skip

draft_of = staging_file  # FORWARD
numbered = free_numbered_name  # FORWARD
