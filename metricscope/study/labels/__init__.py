"""Rows that have labels and confidence scores."""
