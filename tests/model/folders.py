"""Tiny Hugging Face folders with random weights, and their forward pass in NumPy."""

import json

import numpy as np

END_OF_TEXT, TURN_START, TURN_END, THINK = range(258, 262)
WIDTH = 270
HIDDEN, FEED_FORWARD, HEADS, KEY_HEADS, HEAD, LAYERS = 128, 80, 4, 2, 32, 2
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.content }}{{ eos_token }}{% endfor %}"
    "{{ '<think>' if enable_thinking }}"
)


def byte_characters():
    kept = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    moved = [byte for byte in range(256) if byte not in kept]
    return [chr(byte if byte in kept else 256 + moved.index(byte)) for byte in range(256)]


def tokenizer():
    """Token b is byte b. "hi" and " hi" follow, and then the added tokens."""
    added = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<think>"]
    return {
        "added_tokens": [
            {"id": id, "content": text, "special": id != THINK}
            for id, text in enumerate(added, END_OF_TEXT)
        ],
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
        "model": {
            "type": "BPE",
            "vocab": {text: id for id, text in enumerate([*byte_characters(), "hi", "Ġhi"])},
            "merges": [["h", "i"], ["Ġ", "hi"]],
        },
    }


def random_weights(architecture, tied=False, seed=0):
    rng = np.random.default_rng(seed)
    shapes = {"model.embed_tokens.weight": (WIDTH, HIDDEN), "model.norm.weight": (HIDDEN,)}
    if not tied:
        shapes["lm_head.weight"] = (WIDTH, HIDDEN)
    layer = {
        "input_layernorm.weight": (HIDDEN,),
        "post_attention_layernorm.weight": (HIDDEN,),
        "self_attn.o_proj.weight": (HIDDEN, HEADS * HEAD),
        "mlp.gate_proj.weight": (FEED_FORWARD, HIDDEN),
        "mlp.up_proj.weight": (FEED_FORWARD, HIDDEN),
        "mlp.down_proj.weight": (HIDDEN, FEED_FORWARD),
    }
    for name, heads in [("q", HEADS), ("k", KEY_HEADS), ("v", KEY_HEADS)]:
        layer[f"self_attn.{name}_proj.weight"] = (heads * HEAD, HIDDEN)
        if architecture == "qwen2":
            layer[f"self_attn.{name}_proj.bias"] = (heads * HEAD,)
        if architecture == "qwen3" and name != "v":
            layer[f"self_attn.{name}_norm.weight"] = (HEAD,)
    for index in range(LAYERS):
        shapes |= {f"model.layers.{index}.{name}": shape for name, shape in layer.items()}
    # Multiples of 1/64 below 4 are exact in every stored type.
    return {
        name: np.round(rng.normal("norm" in name, 0.1 if len(shape) == 2 else 0.3, shape) * 64) / 64
        for name, shape in shapes.items()
    }


def write_safetensors(path, weights, dtype="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        stored = values.astype("<f2" if dtype == "F16" else "<f4")
        if dtype == "BF16":
            stored = (stored.view("<u4") >> 16).astype("<u2")
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += stored.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1), encoding="utf-8")


def amend(path, **changes):
    write_json(path, json.loads(path.read_bytes()) | changes)


def write_folder(folder, architecture="llama", *, tied=False, dtype="F32", shards=1):
    """Returns the weights."""
    folder.mkdir(parents=True)
    config = {
        "model_type": architecture,
        "vocab_size": WIDTH,
        "hidden_size": HIDDEN,
        "intermediate_size": FEED_FORWARD,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "num_hidden_layers": LAYERS,
        "max_position_embeddings": 256,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500,
        "tie_word_embeddings": tied,
    }
    write_json(folder / "config.json", config)
    write_json(folder / "generation_config.json", {"eos_token_id": [TURN_END, END_OF_TEXT]})
    write_json(folder / "tokenizer.json", tokenizer())
    write_json(
        folder / "tokenizer_config.json", {"eos_token": "<|im_end|>", "chat_template": TEMPLATE}
    )
    weights = random_weights(architecture, tied)
    places = {
        name: "model.safetensors" if shards == 1 else f"model-{index % shards}.safetensors"
        for index, name in enumerate(weights)
    }
    for file in set(places.values()):
        part = {name: weights[name] for name in weights if places[name] == file}
        write_safetensors(folder / file, part, dtype)
    if shards > 1:
        write_json(folder / "model.safetensors.index.json", {"weight_map": places})
    return weights


def reference_logits(weights, tokens):
    """One row for each token, in transformers' conventions."""
    count = len(tokens)
    angles = np.outer(np.arange(count), 500 ** (-np.arange(0, HEAD, 2) / HEAD))

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weights[name + ".weight"]

    def linear(x, name):
        return x @ weights[name + ".weight"].T + weights.get(name + ".bias", 0)

    def heads(x, name):
        x = linear(x, name + "_proj").reshape(count, -1, HEAD).swapaxes(0, 1)
        x = norm(x, name + "_norm") if name + "_norm.weight" in weights else x
        return x.repeat(HEADS // len(x), axis=0)

    def rotate(x):
        turned = (x[..., : HEAD // 2] + 1j * x[..., HEAD // 2 :]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], axis=-1)

    x = weights["model.embed_tokens.weight"][tokens]
    for layer in (f"model.layers.{index}." for index in range(LAYERS)):
        q, k, v = (
            heads(norm(x, layer + "input_layernorm"), f"{layer}self_attn.{n}") for n in "qkv"
        )
        scores = np.tril(np.exp(rotate(q) @ rotate(k).swapaxes(1, 2) / np.sqrt(HEAD)))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
        x = x + linear(mixed, layer + "self_attn.o_proj")
        y = norm(x, layer + "post_attention_layernorm")
        gate, up = linear(y, layer + "mlp.gate_proj"), linear(y, layer + "mlp.up_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * up, layer + "mlp.down_proj")
    output = weights.get("lm_head.weight", weights["model.embed_tokens.weight"])
    return norm(x, "model.norm") @ output.T
