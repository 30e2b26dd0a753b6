"""The grammars that vLLM's own parsers write for tool calls, compiled as the plug-in does."""

import json
from importlib.resources import files

import pytest
import xgrammar
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.parser.parser_manager import ParserManager
from vllm.tokenizers.mistral import MistralTokenizer

import maskwright as mw
from tool_cases import PARAMETERS, tools

ARGUMENTS = '{"word": "red", "level": 20, "flag": true}'


@pytest.fixture(scope="module")
def mistral(tmp_path_factory):
    """mistral-common's bundled vocabulary, made into one of a version that has grammars."""
    tekken = json.loads((files("mistral_common") / "data/tekken_240911.json").read_text())
    specials = list(Tekkenizer.DEPRECATED_SPECIAL_TOKENS)
    for name in ("[ARGS]", "[CALL_ID]", "[THINK]", "[/THINK]"):
        specials.append({"rank": len(specials), "token_str": name, "is_control": True})
    tekken["special_tokens"] = specials
    tekken["config"]["version"] = "v13"
    for key in ("multimodal", "image"):
        tekken.pop(key, None)
    folder = tmp_path_factory.mktemp("mistral")
    (folder / "tekken.json").write_text(json.dumps(tekken))
    return MistralTokenizer.from_pretrained(str(folder))


@pytest.mark.parametrize("choice", ["auto", "required"])
def test_mistrals_calls_are_enforced(mistral, choice):
    request = ChatCompletionRequest(
        messages=[{"role": "user", "content": "Hello"}], tools=tools(), tool_choice=choice
    )
    parser = ParserManager.get_parser("mistral", None, enable_auto_tools=True)
    request = parser(mistral, request.tools).adjust_request(request)
    compiler = mw.Compiler(mw.Vocabulary.from_transformers(mistral))
    matcher = compiler.grammar(request.structured_outputs.grammar).matcher()

    def is_allowed(arguments):
        call, args = mistral.convert_tokens_to_ids(["[TOOL_CALLS]", "[ARGS]"])
        name, value = (mistral.tokenizer.encode(t, False, False) for t in ("put_enums", arguments))
        tokens = [call, *name, args, *value, mistral.eos_token_id]
        return matcher.validate(tokens) == len(tokens)

    assert is_allowed(ARGUMENTS)
    assert not is_allowed(ARGUMENTS.replace("20", "2"))


def test_a_grammar_that_xgrammar_prints_as_for_coheres_calls(tokenizer):
    grammar = str(xgrammar.Grammar.from_json_schema(json.dumps(PARAMETERS["put_enums"])))
    tag = {"type": "structural_tag", "format": {"type": "grammar", "grammar": grammar}}
    constraint = mw.Compiler(mw.Vocabulary.from_transformers(tokenizer)).structural_tag(tag)
    assert constraint.explain(ARGUMENTS) is None
    assert constraint.explain(ARGUMENTS.replace("20", "2")) is not None
