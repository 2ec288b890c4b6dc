"""The ask and rag commands. Rendering only."""
