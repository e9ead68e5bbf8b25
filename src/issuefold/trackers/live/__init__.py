"""Trackers over the network. The records that they answer with are mapped as those of a file are."""
