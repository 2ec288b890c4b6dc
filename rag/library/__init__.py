"""The stored library: SQLite is the record, and Chroma is rebuilt from it."""
