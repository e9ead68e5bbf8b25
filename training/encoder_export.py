"""Writes the tuned encoder as an int8 ONNX graph of ONNX Runtime's fused operators, for one text at a time."""

import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# On processors without VNNI, sums of 8-bit products saturate unless the weights keep to 7 bits.
_WEIGHT_LEVELS = 63
_FUSED = "com.microsoft"


class _Graph:
    def __init__(self, weights):
        self.weights = {name: tensor.numpy() for name, tensor in weights.items()}
        self.nodes, self.constants, self._names = [], [], map("t{}".format, itertools.count())

    def op(self, kind, *inputs, outputs=1, **attributes):
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        made = [next(self._names) for _ in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, made, **attributes))
        return made[0] if outputs == 1 else made

    def _constant(self, array):
        self.constants.append(numpy_helper.from_array(np.asarray(array), next(self._names)))
        return self.constants[-1].name

    def of(self, *layers):
        return (np.concatenate([self.weights[f"{layer}.{part}"] for layer in layers]) for part in ("weight", "bias"))

    def linear(self, states, *layers):
        weight, bias = self.of(*layers)
        scales = np.abs(weight).max(axis=1) / _WEIGHT_LEVELS
        rounded = np.round(weight.T / scales).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", states, rounded, scales, "", bias, domain=_FUSED)

    def exact_linear(self, states, layer):
        weight, bias = self.of(layer)
        return self.op("Add", self.op("MatMul", states, weight.T), bias)

    def normalised(self, states, added, layer):
        """Spelled out so that it is not fused: the runtime's own layer norm would take a quarter of the time."""
        weight, bias = self.of(layer)
        total = self.op("Add", states, added)
        centred = self.op("Sub", total, self.op("ReduceMean", total, axes=[2]))
        spread = self.op("Sqrt", self.op("ReduceMean", self.op("Mul", centred, centred), axes=[2]))
        scaled = self.op("Mul", centred, self.op("Reciprocal", spread))
        return self.op("Add", self.op("Mul", scaled, weight), bias)

    def embedded(self, ids, max_tokens):
        words, places, segments = (
            self.weights[f"bert.embeddings.{part}_embeddings.weight"] for part in ("word", "position", "token_type")
        )
        scales = np.abs(words).max(axis=1, keepdims=True) / 127
        rows = self.op("Cast", self.op("Gather", np.round(words / scales).astype(np.int8), ids), to=TensorProto.FLOAT)
        length = self.op("Shape", ids, start=1)
        placed = self.op("Slice", (places[:max_tokens] + segments[0])[None], np.array([0]), length, np.array([1]))
        return self.normalised(
            self.op("Mul", rows, self.op("Gather", scales, ids)), placed, "bert.embeddings.LayerNorm"
        )

    def layer(self, states, name, heads):
        joined = self.linear(states, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = self.op(
            "MultiHeadAttention", *self.op("Split", joined, axis=2, outputs=3), num_heads=heads, domain=_FUSED
        )
        states = self.normalised(
            self.linear(attended, f"{name}.attention.output.dense"), states, f"{name}.attention.output.LayerNorm"
        )
        wide = self.op("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.normalised(self.linear(wide, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")


def export(model, max_tokens, path):
    config, graph = model.bert.config, _Graph(model.state_dict())
    layers = [graph.embedded("input_ids", max_tokens)]
    for at in range(config.num_hidden_layers):
        layers.append(graph.layer(layers[-1], f"bert.encoder.layer.{at}", config.num_attention_heads))
    both = graph.op("Concat", *layers[-2:], axis=2)
    attention = graph.op("Softmax", graph.exact_linear(both, "attention"), axis=1)
    summary = graph.op("ReduceSum", graph.op("Mul", attention, both), np.array([1]), keepdims=0)
    intent = graph.op("Tanh", graph.exact_linear(summary, "intent"))
    outputs = {"last_hidden_state": layers[-1], "intent": intent, "kinds": graph.exact_linear(intent, "kinds")}
    graph.nodes += [helper.make_node("Identity", [made], [name]) for name, made in outputs.items()]
    whole = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    sets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(whole, opset_imports=sets, ir_version=8), path)
