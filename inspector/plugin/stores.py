"""The kit for a harness that keeps many sessions in one store. These names are promises, but for `Store`."""

from inspector.kit.list_fold import RECENT, Listed
from inspector.kit.stores.database import ContentTable, Database
from inspector.kit.stores.session_feed import Sessions
from inspector.kit.stores.store import SessionInfo, Store, StoredMessages, StoreError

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
