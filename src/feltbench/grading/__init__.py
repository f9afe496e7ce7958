"""Valuing decisions and solving questions take processor time and no calls, on cores or on a cluster."""
