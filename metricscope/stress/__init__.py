"""Stress sets: seeded copies of photos under worse conditions, with their truth."""
