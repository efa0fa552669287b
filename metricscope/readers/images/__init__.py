"""Pictures and arrays as they were saved, and which files belong together."""
