"""Whether a decision still holds on live data: the load, a sample to label, and verdicts."""
