"""These modules seat a person at a match, and review it afterwards."""
