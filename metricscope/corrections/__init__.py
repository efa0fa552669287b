"""Checking the truth by hand: the queue of items, and the files that corrections travel in."""
