"""What a user keeps: sources, policies, costs and goals."""
