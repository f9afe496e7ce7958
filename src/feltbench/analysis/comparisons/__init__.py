"""These modules compare two players, or one player under several wordings."""
