"""Helpers for the pages: the only modules besides them that import Streamlit."""
