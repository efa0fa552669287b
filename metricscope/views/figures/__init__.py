"""Chart builders. Each returns a Plotly figure as plain data."""
