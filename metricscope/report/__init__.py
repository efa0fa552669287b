"""One HTML file that holds the decision, and in which the slider works with no server."""
