"""What the live journal says: audits, corrections and the rates of each step."""
