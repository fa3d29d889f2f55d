"""The open ledger and open chronicles behind the library's objects: their connections and transactions."""
