"""The stored ledger and its constraints."""
