"""Masks, and the engine that sweeps them image by image."""
