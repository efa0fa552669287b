"""The public Python functions. They run the commands on data that may be in memory."""
