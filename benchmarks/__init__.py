"""Speed, memory and simulation benchmarks. `python -m benchmarks [NAME ...]` runs them."""
