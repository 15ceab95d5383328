"""Automatic extraction: a small learned model that chooses a page's article, block by block."""
