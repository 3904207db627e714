"""The kit for a harness that keeps many sessions in one store. Like `advanced`, it is provisional."""

from inspector.kit.stores.database import ContentTable, Database
from inspector.kit.stores.session_feed import Sessions
from inspector.kit.stores.store import RECENT, Listed, SessionInfo, Store, StoredMessages, StoreError

__all__ = [
    "RECENT",
    "ContentTable",
    "Database",
    "Listed",
    "SessionInfo",
    "Sessions",
    "Store",
    "StoreError",
    "StoredMessages",
]
