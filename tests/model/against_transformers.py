"""Prompts and logits against transformers. It needs torch, so ./run test leaves it out.

docs/models.md has the command. MASKWRIGHT_MODEL names a real model's folder, and
MASKWRIGHT_TOKENIZERS a folder of tokenizer folders, in which tokenizer.json may be gzipped.
"""

import gzip
import inspect
import os
import shutil
import textwrap
from pathlib import Path

import jinja2
import numpy as np
import pytest
import tokenizers
import torch
import transformers

import folders
from conversations import PLAIN, VARIABLES, WEATHER, with_tool_call
from probe import probe, render, run, user

transformers.logging.disable_progress_bar()

STEPS = 24
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
YARN_ROPE = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 128}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def save_random_model(folder, architecture, dtype=torch.float32, **settings):
    torch.manual_seed(0)
    defaults = {
        "vocab_size": folders.WIDTH,
        "hidden_size": 128,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 512,
        "eos_token_id": None,
    }
    config = transformers.AutoConfig.for_model(architecture, **defaults | settings)
    model = transformers.AutoModelForCausalLM.from_config(config)
    # Fresh biases are zeros and fresh norms are ones, which would hide a mistake in either.
    for name, values in model.named_parameters():
        values.data.normal_(float("norm" in name), 0.1 if values.dim() == 2 else 0.3)
    model.to(dtype).save_pretrained(folder, max_shard_size="300KB")


def prompt_of(tokenizer, messages):
    return tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, enable_thinking=False, return_dict=False
    )


def greedy(model, prompt, ends):
    """The tokens that transformers picks, and the logits that it picks each from."""
    output = model.generate(
        torch.tensor([prompt]),
        attention_mask=torch.ones(1, len(prompt)),
        do_sample=False,
        repetition_penalty=1.0,
        max_new_tokens=STEPS,
        eos_token_id=ends,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return output.sequences[0, len(prompt) :].tolist(), torch.cat(output.logits).numpy()


def compare(folder, conversations, scratch, ends=None):
    """Feeds both sides transformers' greedy tokens, so that one near tie spoils one step only."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    prompts = run(folder, *({"messages": messages} for messages in conversations))
    picks = [greedy(model, reply["prompt"], ends) for reply in prompts]
    expected = np.concatenate([rows for _, rows in picks])
    requests = [
        {"messages": messages, "forced": tokens[:-1]}
        for messages, (tokens, _) in zip(conversations, picks, strict=True)
    ]
    probe("float32", folder, scratch / "float32.gguf")
    results = {}
    for label, source in [("float32", scratch / "float32.gguf"), ("Q8_0", folder)]:
        ours = np.concatenate([reply["logits"] for reply in run(source, *requests)])
        # How far below its best transformers rates the token that we pick.
        regret = expected.max(1) - expected[np.arange(len(ours)), ours.argmax(1)]
        error = np.linalg.norm(ours - expected) / np.linalg.norm(expected)
        print(
            f"\n{label}: {(regret == 0).sum()} of {len(regret)} greedy tokens agree; "
            f"largest regret {regret.max():.3f}; relative error {error:.4f}",
            end="",
        )
        results[label] = {"agreement": (regret == 0).mean(), "regret": regret.max(), "error": error}
    return results


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("llama", {}),
        ("llama", {"attention_bias": True, "mlp_bias": True, "head_dim": 48}),
        ("llama", {"rope_parameters": LLAMA3_ROPE | {"rope_theta": 500.0}}),
        ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 2.0, "rope_theta": 1e3}}),
        ("qwen2", {"tie_word_embeddings": True, "dtype": torch.bfloat16}),
        ("qwen2", {"rope_parameters": YARN_ROPE | {"rope_theta": 1e4}}),
        ("qwen3", {"head_dim": 64, "dtype": torch.float16}),
    ],
)
def test_random_networks(tmp_path, architecture, settings):
    folder = tmp_path / "model"
    save_random_model(folder, architecture, **settings)
    folders.write_json(folder / "tokenizer.json", folders.tokenizer())
    folders.write_json(folder / "tokenizer_config.json", {"eos_token": "<|im_end|>"})
    results = compare(folder, PLAIN[:4], tmp_path)
    assert results["float32"]["error"] < 0.01
    assert results["float32"]["agreement"] > 0.97
    assert results["Q8_0"]["error"] < 0.06


def real_folders(variable, pattern):
    place = os.environ.get(variable)
    found = sorted(Path(place).glob(pattern)) if place else []
    return [pytest.param(path.parent, id=path.parent.name) for path in found]


MODELS = real_folders("MASKWRIGHT_MODEL", "config.json")
TOKENIZERS = real_folders("MASKWRIGHT_TOKENIZERS", "*/tokenizer_config.json")


def copy_tokenizer(source, folder):
    folder.mkdir()
    for path in [*source.glob("*token*.json"), *source.glob("*.jinja")]:
        shutil.copyfile(path, folder / path.name)
    for path in source.glob("*.json.gz"):
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder


@pytest.mark.parametrize("source", MODELS + TOKENIZERS)
def test_real_templates(tmp_path, source):
    tokenizer = transformers.AutoTokenizer.from_pretrained(copy_tokenizer(source, tmp_path / "t"))
    if not tokenizer.chat_template:
        pytest.skip("no chat template")
    for case in VARIABLES:
        # transformers drops a message's null fields before it renders.
        messages = [{k: v for k, v in m.items() if v is not None} for m in case["messages"]]
        variables = {"add_generation_prompt": True} | case | {"messages": messages}
        options = {key: value for key, value in variables.items() if key != "messages"}
        try:
            expected = tokenizer.apply_chat_template(case["messages"], tokenize=False, **options)
        except (jinja2.TemplateError, TypeError):
            expected = None
        reply = render(tokenizer.chat_template, tokenizer.special_tokens_map | variables)
        assert reply.get("text") == expected


@pytest.mark.parametrize("source", MODELS + TOKENIZERS)
def test_real_templates_as_the_server_fills_them(tmp_path, source):
    tokenizer = transformers.AutoTokenizer.from_pretrained(copy_tokenizer(source, tmp_path / "t"))
    if not tokenizer.chat_template:
        pytest.skip("no chat template")
    cases = [(messages, [], {}) for messages in PLAIN]
    cases += [(PLAIN[1], [], {"enable_thinking": thinks}) for thinks in (False, True)]
    if "<tool_call>" in tokenizer.chat_template:
        cases.append((with_tool_call({"city": "Zürich"}, ""), [WEATHER], {}))
    for messages, tools, variables in cases:
        expected = tokenizer.apply_chat_template(
            messages, tools or None, add_generation_prompt=True, tokenize=False, **variables
        )
        variables = tokenizer.special_tokens_map | variables
        reply = render(tokenizer.chat_template, variables, messages=messages, tools=tools)
        assert reply["text"] == expected


@pytest.mark.parametrize("source", MODELS + TOKENIZERS)
def test_real_prompt_tokens(tmp_path, source):
    folder = copy_tokenizer(source, tmp_path / "model")
    width = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab_size()
    save_random_model(folder, "llama", vocab_size=width, hidden_size=32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    if not tokenizer.chat_template:
        tokenizer.chat_template = (
            "{% for m in messages %}[{{ m.content }}]{{ eos_token }}{% endfor %}"
        )
        (folder / "chat_template.jinja").write_text(tokenizer.chat_template)
    conversations = [*PLAIN, [user(inspect.getsource(textwrap))]]
    replies = run(folder, *({"messages": messages} for messages in conversations))
    for messages, reply in zip(conversations, replies, strict=True):
        expected = prompt_of(tokenizer, messages)
        spell = tokenizer.convert_ids_to_tokens
        assert spell(reply["prompt"]) == spell(expected)


@pytest.mark.parametrize("folder", MODELS)
def test_real_model(tmp_path, folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    replies = run(folder, *({"messages": messages} for messages in PLAIN))
    assert [reply["prompt"] for reply in replies] == [prompt_of(tokenizer, m) for m in PLAIN]
    results = compare(folder, PLAIN, tmp_path, ends=[tokenizer.eos_token_id])
    assert results["float32"]["agreement"] > 0.98
    assert results["Q8_0"]["agreement"] > 0.9
    assert results["Q8_0"]["regret"] < 0.5
