"""Writing to GitHub: what people accepted, the way back, and the Action's answer to a new issue."""
