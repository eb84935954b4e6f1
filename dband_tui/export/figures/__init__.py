"""Figures fit for a paper. matplotlib is slow to import, so only `canvas` does, and late."""
