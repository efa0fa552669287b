"""The statistics of an audit: bins, slice searches, intervals, tails and drift."""
