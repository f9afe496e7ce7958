"""These modules hold the compiled rules and a quick policy. Each imports Numba, so import them lazily."""
