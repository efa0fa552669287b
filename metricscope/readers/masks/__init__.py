"""True and predicted masks, from files to a `MaskStudy`."""

from metricscope.readers.masks.read import read_mask_study

__all__ = ["read_mask_study"]
