"""From files on disk to canonical tables."""
