"""The figures that the paper states in its text and Table 3. Its summaries had no fixed length."""

METHODS = ("kcms", "mdns", "t5", "bart", "pegasus", "primera")
RECALL = {"mdns": {"rouge1": 0.60, "rouge2": 0.43}}
F1 = {"mdns": 0.41}
# The paper does not say what these count; they are set beside ROUGE-1, which counts words.
BY_GOLD = {
    "1": {"mdns": {"precision": 0.48, "recall": 0.57}, "pegasus": {"precision": 0.61}, "primera": {"precision": 0.50}},
    "2": {"mdns": {"precision": 0.30, "recall": 0.62}, "pegasus": {"precision": 0.35}, "primera": {"precision": 0.26}},
}
COVERAGE = {"kcms": "Δ O X", "mdns": "O O O", "t5": "Δ X X", "bart": "O X X", "pegasus": "Δ X X", "primera": "Δ X X"}
