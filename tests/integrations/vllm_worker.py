"""Stands in for vLLM's GPU worker, so that the rest of vLLM runs without one.

Its logits are random, and its drafts are the tokens in DRAFT_TEXTS at random, so some fit and most
do not. It verifies them as greedy speculative decoding does, against the masks that it is sent.
"""

import numpy as np
from transformers import AutoTokenizer
from vllm.v1.outputs import DraftTokenIds, ModelRunnerOutput
from vllm.v1.worker.worker_base import CompilationTimes, WorkerBase

from adversary import Adversary

DRAFT_TEXTS = ['"', '",', '["', "]", "red", "blue", "1", "2", " ", "<|im_end|>"]


class Worker(WorkerBase):
    def init_device(self):
        self.random = np.random.default_rng(0)
        self.tokenizer = AutoTokenizer.from_pretrained(self.model_config.tokenizer)
        self.draft_tokens = [self.tokenizer.encode(text)[0] for text in DRAFT_TEXTS]
        self.counts = {"accepted": 0, "forbidden": 0}
        self.sampled = []

    def execute_model(self, scheduler_output):
        self.step = scheduler_output
        return None if scheduler_output.num_scheduled_tokens else ModelRunnerOutput(req_ids=[])

    def sample_tokens(self, grammar_output):
        self.sampled = list(self.step.num_scheduled_tokens)
        tokens = [self.verify(request, grammar_output) for request in self.sampled]
        return ModelRunnerOutput(req_ids=self.sampled, sampled_token_ids=tokens)

    def verify(self, request, grammar_output):
        size, rows = self.model_config.get_vocab_size(), self.vllm_config.num_speculative_tokens + 1
        constrained = grammar_output.structured_output_request_ids if grammar_output else []
        tokens = []
        for row, draft in enumerate([*self.step.scheduled_spec_decode_tokens.get(request, ()), -1]):
            allowed = np.ones(size, bool)
            if request in constrained:
                mask = grammar_output.grammar_bitmask[constrained.index(request) * rows + row]
                allowed = np.unpackbits(mask.view(np.uint8), count=size, bitorder="little")
            if draft < 0 or not allowed[draft]:
                self.counts["forbidden"] += draft >= 0
                return [*tokens, self.choose(allowed)]
            self.counts["accepted"] += 1
            tokens.append(draft)

    def choose(self, allowed):
        return int(self.random.choice(np.flatnonzero(allowed)))

    def draft(self, length):
        return self.random.choice(self.draft_tokens, length).tolist()

    def take_draft_token_ids(self):
        length = self.vllm_config.num_speculative_tokens
        return DraftTokenIds(self.sampled, [self.draft(length) for _ in self.sampled])

    def become_adversary(self, family, seed):
        adversary = Adversary(self.tokenizer, family, seed)
        self.choose, self.draft = adversary.choose, adversary.draft
        self.counts = dict.fromkeys(self.counts, 0)

    def draft_counts(self):
        return self.counts

    # What the engine asks of every worker. There is no model, and so no cache.

    def get_supported_tasks(self):
        return ("generate",)

    def get_kv_cache_layer_configs(self):
        return {}

    def compile_or_warm_up_model(self):
        return CompilationTimes(0, 0)

    def load_model(self):
        pass

    def initialize_from_config(self, kv_cache_config):
        pass
