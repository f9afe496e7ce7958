"""These modules solve river and turn subgames, range against range, and push or fold."""
