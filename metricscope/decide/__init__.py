"""Which threshold to use for each label, what it will cost, and a record of the decision."""
