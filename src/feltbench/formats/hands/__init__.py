"""Every format of hand histories shares these modules, which play a recorded hand through the rules."""
