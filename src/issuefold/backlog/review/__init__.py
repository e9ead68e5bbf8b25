"""People deciding on suggestions: what stands, what is left, and what they need to see."""
