"""Measurements that are run from a checkout, as `python -m evals.NAME`."""
