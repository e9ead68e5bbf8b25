"""The parts of the `fold` method."""
