"""A decision about masks, applied to new images: their instance masks and their counts."""
