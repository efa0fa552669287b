"""Can these numbers be believed? Weak spots, shortcuts, drift and a rating."""
