"""What stays on disk: run folders and the cache."""
