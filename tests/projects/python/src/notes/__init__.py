"""Tools for plain-text notes."""
