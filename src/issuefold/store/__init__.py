"""One SQLite file: source data, derived data and what people did."""
