"""This package plays matches step by step for a reward, and writes questions as data."""
