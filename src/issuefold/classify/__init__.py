"""Labels for issues."""
