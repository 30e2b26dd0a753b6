"""Random weights make the hard cases, since they never follow a schema by themselves."""

import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

import pytest
import torch
import transformers
from pydantic import BaseModel, Field

import maskwright as mw
import snippets
from cases import CONDITIONAL, LONG, SCHEMAS, SUMS, UNIQUE, check, check_sum
from emulated_torch import through_the_gpu
from maskwright.integrations._torch import has_kernels, mask_with_torch
from maskwright.integrations.transformers import LogitsProcessor, compiler_for, generate

BUDGET = 40
PROMPTS = ["Colours:", 'An address such as {"country": "US", "code": "12345"}:', "Words, please:"]


def random_model(tokenizer, seed):
    torch.manual_seed(seed)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer) + 40,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.5,
        eos_token_id=[tokenizer.eos_token_id, 0],
        pad_token_id=1,
    )
    return transformers.LlamaForCausalLM(config).eval()


@pytest.fixture(scope="module")
def model(tokenizer):
    return random_model(tokenizer, 0)


@pytest.fixture(scope="module")
def compiler(model, tokenizer):
    return compiler_for(model, tokenizer)


@pytest.fixture(scope="module")
def run(model, tokenizer):
    def run(prompts, processor, **options):
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        torch.manual_seed(1)
        output = model.generate(
            **inputs, logits_processor=[processor], max_new_tokens=BUDGET, **options
        )
        return tokenizer.batch_decode(
            output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True
        )

    return run


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"do_sample": True, "top_k": 5, "num_return_sequences": 2},
        {"num_beams": 3, "num_return_sequences": 3},
        {"min_new_tokens": BUDGET, "no_repeat_ngram_size": 1},
    ],
    ids=["greedy", "sampling", "beams", "conflicting processors"],
)
def test_a_left_padded_batch_with_a_schema_for_each_prompt(run, compiler, options):
    processor = LogitsProcessor([compiler.json_schema(schema) for schema in SCHEMAS], BUDGET)
    texts = run(PROMPTS, processor, **options)
    each = options.get("num_return_sequences", 1)
    assert len(texts) == len(PROMPTS) * each
    for row, text in enumerate(texts):
        check(text, SCHEMAS[row // each])


def test_a_grammar_for_each_prompt(run, compiler):
    processor = LogitsProcessor([compiler.grammar(text) for text in SUMS.values()], BUDGET)
    for text in run(PROMPTS[:2], processor, do_sample=True, num_return_sequences=2):
        check_sum(text)


def test_beams_get_the_masks_of_fresh_matchers(run, compiler, tokenizer):
    constraint = compiler.json_schema(LONG)
    start, reordered = len(tokenizer(PROMPTS[0]).input_ids), []

    class Checked(LogitsProcessor):
        last = None

        def __call__(self, input_ids, scores):
            masked = super().__call__(input_ids, scores)
            mask = torch.empty(constraint.mask_words, dtype=torch.int32)
            for row, tokens in enumerate(input_ids[:, start:].tolist()):
                matcher, expected = constraint.matcher(BUDGET), scores[row].clone()
                if all(map(matcher.accept, tokens)):
                    matcher.fill_mask(mask)
                    mw.apply_mask(expected, mask)
                    assert torch.equal(masked[row], expected)
            reordered.append(self.last is not None and not self.last.equal(input_ids[:, :-1]))
            self.last = input_ids
            return masked

    run(PROMPTS[:1], Checked(constraint, BUDGET), num_beams=4)
    assert any(reordered)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_assisted_decoding_gives_the_plain_output(run, compiler, tokenizer, schema):
    processor = LogitsProcessor(compiler.json_schema(schema), BUDGET)
    plain = run(PROMPTS[1:2], processor)
    check(plain[0], schema)
    assistant = random_model(tokenizer, 2)
    assistant.generation_config.assistant_confidence_threshold = 0
    assistant.generation_config.num_assistant_tokens = 3
    assert run(PROMPTS[1:2], processor, assistant_model=assistant) == plain
    assert run(PROMPTS[1:2], processor, prompt_lookup_num_tokens=4) == plain


def test_reuse_gives_what_a_new_processor_would(run, compiler):
    constraint = compiler.json_schema(UNIQUE)
    used = LogitsProcessor(constraint, BUDGET)
    [answer] = run(["Colours:"], used)
    for prompts in (
        ["Colours:"],
        ["Colours: or else"],
        ["Colours:"],
        [f"Colours:{answer} And again:"],
        PROMPTS,
    ):
        assert run(prompts, used) == run(prompts, LogitsProcessor(constraint, BUDGET))


def test_reset_tells_a_longer_prompt_from_an_output(run, compiler):
    processor = LogitsProcessor(compiler.json_schema(UNIQUE), BUDGET)
    run(["Colours"], processor)
    processor.reset()
    check(run(["Colours["], processor)[0], UNIQUE)


def test_bad_arguments(run, compiler):
    constraint = compiler.json_schema(CONDITIONAL)
    with pytest.raises(mw.ConstraintError, match="needs at least"):
        LogitsProcessor(constraint, 3)
    with pytest.raises(TypeError, match="expected a Constraint"):
        LogitsProcessor(CONDITIONAL)
    with pytest.raises(ValueError, match="2 constraints for 3 rows"):
        run(PROMPTS, LogitsProcessor([constraint] * 2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("width", [90, 96, 100])
def test_the_way_for_other_devices_equals_the_kernel(dtype, width):
    torch.manual_seed(0)
    masks = torch.randint(-(2**31), 2**31, (4, 3), dtype=torch.int32)
    expected = torch.randn(4, width).to(dtype)
    logits = expected.clone()
    mw.apply_mask(expected, masks)
    mask_with_torch(logits, masks)
    assert torch.equal(logits, expected)


@pytest.mark.skipif(torch.cuda.is_available(), reason="the kernels would run")
def test_a_gpu_without_kernels_is_probed_once_and_masked_by_torch(compiler, run):
    constraint = compiler.json_schema(UNIQUE)
    has_kernels.cache_clear()
    with pytest.warns(RuntimeWarning, match="on cuda:0 with torch.*because.*CUDA") as caught:
        outputs = run(PROMPTS, through_the_gpu(LogitsProcessor(constraint, BUDGET)))
    assert sum("maskwright" in str(warning.message) for warning in caught) == 1
    assert outputs == run(PROMPTS, LogitsProcessor(constraint, BUDGET))


def test_scores_stay_on_a_device_without_a_kernel(compiler):
    scores = torch.empty(1, compiler.vocabulary.size, device="meta")
    assert LogitsProcessor(compiler.regex("a"))(torch.tensor([[5]]), scores).is_meta


class Person(BaseModel):
    name: str
    age: int = Field(ge=0)


@dataclass
class Verdict:
    mood: Literal["good", "bad"]


@pytest.mark.parametrize("kind", [Person, Verdict])
@pytest.mark.parametrize("prompt", ["Hello", [{"role": "user", "content": "Hello"}]])
def test_one_call_to_an_instance(model, tokenizer, kind, prompt):
    assert isinstance(generate(model, tokenizer, prompt, kind, max_new_tokens=20), kind)


def test_added_tokens_are_read(model_folder, model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder)
    before = compiler_for(model, tokenizer)
    assert compiler_for(model, tokenizer) is before
    tokenizer.add_tokens(["maskwright"])
    vocabulary = compiler_for(model, tokenizer).vocabulary
    assert vocabulary.token_bytes(len(tokenizer) - 1) == b"maskwright"


def test_the_example():
    example = snippets.ROOT / "examples" / "transformers_pydantic.py"
    output = subprocess.run([sys.executable, example], stdout=subprocess.PIPE, check=True).stdout
    assert output.startswith(b"Person(name=")


def test_the_docs(tmp_path):
    snippets.run_those_that_need("transformers", tmp_path)
