"""Takes a chat request through vLLM as its server does: the parser's adjustments, the engine, and
the parser again. One engine thereby serves every family's parser."""

import itertools

from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.openai.parser.harmony_utils import get_encoding
from vllm.parser.parser_manager import ParserManager

from tool_cases import MARKERS, ends_of


def harmony_tokens(tokenizer, tokens):
    """Harmony's parser reads gpt-oss's token ids, so each run of text is encoded anew."""
    names = {tokenizer.convert_tokens_to_ids(name): name for name in MARKERS["harmony"][0]}
    names[tokenizer.eos_token_id] = "<|return|>"
    translated = []
    for is_marker, run in itertools.groupby(tokens, names.__contains__):
        if is_marker:
            translated += get_encoding().encode("".join(map(names.get, run)), allowed_special="all")
        else:
            translated += get_encoding().encode(tokenizer.decode(list(run)), disallowed_special=())
    return translated


class Chat:
    def __init__(self, tokenizer, parser_name, max_tokens=400, **fields):
        self.tokenizer, self.is_harmony = tokenizer, parser_name == "openai"
        reasoning = "openai_gptoss" if self.is_harmony else None
        self.parser = ParserManager.get_parser(
            parser_name, reasoning, enable_auto_tools=True, is_harmony=self.is_harmony
        )
        if self.is_harmony:
            fields["stop_token_ids"] = ends_of(tokenizer, "harmony")
        self.request = ChatCompletionRequest(
            messages=[{"role": "user", "content": "Hello"}], **fields
        )
        self.request = self.new_parser().adjust_request(self.request)
        self.params = self.request.to_sampling_params(max_tokens, {})
        self.wanted = self.params.structured_outputs
        self.tag = self.wanted.structural_tag

    def new_parser(self):
        template = {"enable_thinking": False}
        return self.parser(self.tokenizer, self.request.tools, chat_template_kwargs=template)

    def outputs(self, llm):
        [result] = llm.generate("Hello", self.params, use_tqdm=False)
        return result.outputs

    def read(self, text, tokens):
        """The content, and the name and arguments of each call."""
        if self.is_harmony:
            tokens = harmony_tokens(self.tokenizer, tokens)
        _, content, calls = self.new_parser().parse(text, self.request, True, tokens)
        return content, [(call.name, call.arguments) for call in calls or ()]
