"""This package turns stored facts into scores, intervals, ranks and comparisons."""
