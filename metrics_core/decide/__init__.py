"""Choosing a threshold that still holds on new data, and saying how sure that is."""
