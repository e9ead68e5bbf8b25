"""Each tracker's records, mapped to ours."""
