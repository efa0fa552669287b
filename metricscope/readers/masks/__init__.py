"""True and predicted masks, from files to a `MaskStudy`."""
