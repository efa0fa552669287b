"""A study: the truth, the models and the metadata, ready to be swept."""
