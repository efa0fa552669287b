"""Files in, a study out."""
