"""Tunes the shipped sentence encoder.  Usage: python -m training.encoder DATA

It learns to tell the kinds apart, while its sentence vector is held close to the original's, which search relies on.
"""

import argparse
import hashlib
import random
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from issuefold.classify.names import KINDS
from issuefold.text.encoder import FILES, INTENT_WIDTH, MAX_TOKENS, SHIPPED_FOLDER, Encoder
from training import kind_data
from training.encoder_export import export
from training.kind_data import WATCHED

BASE = "sentence-transformers/all-MiniLM-L6-v2"
TEACHER = "Xenova/all-MiniLM-L6-v2"
FROZEN_LAYERS = 1
EPOCHS = 2
BATCH = 24
RATE = 1.2e-4
HOLD = 4.0


class Tuned(nn.Module):
    """Gives the mean of the tokens, and the report's intent: an attentive summary of the last two layers."""

    def __init__(self):
        super().__init__()
        self.bert = AutoModel.from_pretrained(
            BASE, hidden_dropout_prob=0.05, attention_probs_dropout_prob=0.0, add_pooling_layer=False
        )
        width = 2 * self.bert.config.hidden_size
        self.attention = nn.Linear(width, 1)
        self.intent = nn.Linear(width, INTENT_WIDTH)
        self.kinds = nn.Linear(INTENT_WIDTH, len(KINDS))
        for part in (self.bert.embeddings, self.bert.encoder.layer[:FROZEN_LAYERS]):
            part.requires_grad_(False)

    def forward(self, input_ids, attention_mask):
        with torch.autocast("cpu", torch.bfloat16):
            layers = self.bert(input_ids, attention_mask, output_hidden_states=True).hidden_states
        layers = [layer.float() for layer in layers[-2:]]
        mean = (layers[-1] * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)
        both = torch.cat(layers, -1)
        weights = self.attention(both).masked_fill(attention_mask[..., None] == 0, -1e4).softmax(1)
        return mean, self.intent((weights * both).sum(1)).tanh()


def batches(rows, ids, rng):
    """Texts of like length go together, which saves the padding."""
    rows = sorted(rows, key=lambda at: len(ids[at]) + rng.uniform(0, 6))
    cut = [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]
    return rng.sample(cut, len(cut))


def tune(examples, checkpoint):
    rng = random.Random(0)
    torch.manual_seed(0)
    texts = [example.report.gist for example in examples]
    tokenizer, model, teacher = AutoTokenizer.from_pretrained(BASE), Tuned(), Encoder(TEACHER)
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    by_source = kind_data.priors(examples)
    offsets = torch.tensor([by_source[example.source] for example in examples])
    truth = torch.tensor([KINDS.index(example.kind) for example in examples])
    taught = {}

    def judged(rows):
        mean, intent = model(**tokenizer.pad({"input_ids": [ids[at] for at in rows]}, return_tensors="pt"))
        taught.update({at: teacher.encode([texts[at]])[0] for at in rows if at not in taught})
        likeness = nn.functional.cosine_similarity(mean, torch.tensor(np.array([taught[at] for at in rows])).float())
        return model.kinds(intent) + offsets[rows], likeness

    plan = [rows for _ in range(EPOCHS) for rows in batches(range(WATCHED, len(examples)), ids, rng)]
    heads = [*model.attention.parameters(), *model.intent.parameters(), *model.kinds.parameters()]
    body = [weight for weight in model.bert.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([{"params": body}, {"params": heads, "lr": 1e-3}], RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 40, 1 - step / len(plan)))
    print(f"{len(examples):,} issues, {sum(map(len, ids)):,} tokens, {len(plan):,} steps", flush=True)
    for step, rows in enumerate(plan, 1):
        model.train()
        odds, likeness = judged(rows)
        (nn.functional.cross_entropy(odds, truth[rows]) + HOLD * (1 - likeness).mean()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 300 == 0 or step == len(plan):
            model.eval()
            with torch.no_grad():
                seen = [(rows, *judged(rows)) for rows in batches(range(WATCHED), ids, random.Random(0))]
            right = sum(int((odds.argmax(1) == truth[rows]).sum()) for rows, odds, _ in seen) / WATCHED
            alike = float(torch.cat([likeness for *_, likeness in seen]).mean())
            print(f"step {step}: held-out accuracy {right:.3f}, cosine to the original {alike:.3f}", flush=True)
            torch.save(model.state_dict(), checkpoint)
    return model


def ship(model):
    tokenizer, graph = (SHIPPED_FOLDER / file for file in FILES)
    export(model, MAX_TOKENS, graph)
    AutoTokenizer.from_pretrained(BASE).backend_tokenizer.save(str(tokenizer), pretty=False)
    (SHIPPED_FOLDER / "revision").write_text(hashlib.sha1(graph.read_bytes()).hexdigest() + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--checkpoint", type=Path, default=Path(".issuefold/training/encoder.pt"))
    options = parser.parse_args()
    options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    ship(tune(kind_data.pool(options.data), options.checkpoint))
