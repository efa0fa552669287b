"""Metricscope in a notebook: the slider's views in a cell, and the whole app beside it."""
