"""Workspaces as JSON files, saved by the user or on every key. See docs/formats.md."""
