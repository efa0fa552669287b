"""Boxes or outlines, each with a class and a confidence."""
