"""The work that takes processor time and no calls: valuing decisions and solving questions, on cores or a cluster."""
