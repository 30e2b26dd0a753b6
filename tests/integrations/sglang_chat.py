"""Takes a chat request through SGLang's parts as its server does: the tool parser's constraint, the
grammar backend, the masks for a step's drafts, and the tool parser again."""

from types import SimpleNamespace

import numpy as np
import torch
from sglang.srt.entrypoints.openai.protocol import ChatCompletionRequest
from sglang.srt.function_call.function_call_parser import FunctionCallParser
from sglang.srt.sampling.grammar_mask import build_verify_grammar_mask

DRAFTS = 6


def generate(grammars, adversary, size, opening=(), max_tokens=400):
    """Verifies chains of drafts as greedy speculative decoding does. Also counts those accepted."""
    outputs, accepted = [list(opening) for _ in grammars], 0
    for grammar in grammars:
        for token in opening:
            grammar.accept_token(token)
    while live := [
        (grammar, output)
        for grammar, output in zip(grammars, outputs, strict=True)
        if not grammar.is_terminated() and len(output) < max_tokens
    ]:
        drafts = [adversary.draft(DRAFTS) for _ in live]
        chains = torch.tensor([[0, *draft] for draft in drafts])  # The root is the last token.
        children = torch.tensor([[*range(1, DRAFTS + 1), -1]] * len(live))
        tree = children, torch.full_like(chains, -1), chains
        masks = build_verify_grammar_mask(
            grammars=[grammar for grammar, _ in live],
            tree=SimpleNamespace(resolve=lambda tree=tree: tree),
            vocab_size=size,
            device="cpu",
        ).vocab_mask.numpy()
        blocks = masks.reshape(len(live), DRAFTS + 1, -1)
        for (grammar, output), draft, block in zip(live, drafts, blocks, strict=True):
            for token, mask in zip([*draft, None], block, strict=True):
                allowed = np.unpackbits(mask.view(np.uint8), count=size, bitorder="little")
                is_accepted = token is not None and bool(allowed[token])
                output.append(token if is_accepted else adversary.choose(allowed))
                grammar.accept_token(output[-1])
                accepted += is_accepted
                if not is_accepted or grammar.is_terminated():
                    break
    return outputs, accepted


class Chat:
    def __init__(self, tokenizer, parser_name, thinking=False, **fields):
        self.tokenizer, self.parser_name = tokenizer, parser_name
        self.request = ChatCompletionRequest(
            model="any", messages=[{"role": "user", "content": "Hello"}], **fields
        )
        constraint = self.new_parser().get_structure_constraint(
            self.request.tool_choice, thinking_mode=thinking
        )
        params = self.request.to_sampling_params([], {}, constraint)
        self.tag, self.ebnf = params.get("structural_tag"), params.get("ebnf")

    def new_parser(self):
        return FunctionCallParser(self.request.tools, self.parser_name, tokenizer=self.tokenizer)

    def calls(self, tokens):
        """SGLang drops the end token, unless it is Harmony's <|call|>."""
        text = self.tokenizer.decode(tokens).removesuffix(self.tokenizer.eos_token)
        _, calls = self.new_parser().parse_non_stream(text)
        return [(call.name, call.parameters) for call in calls]
