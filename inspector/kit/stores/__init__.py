"""Reads harnesses that keep many sessions in one store, such as a database. Each writes its queries and its decoder."""
