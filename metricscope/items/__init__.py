"""From any figure to the rows or images that it counts."""
