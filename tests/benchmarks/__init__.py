"""Measurements of speed and quality. Run them with `python -m tests.benchmarks [NAME…]`."""
