"""Metrics and protocols, shared by the command and the benchmarks."""
