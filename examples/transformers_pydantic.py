"""Gets a pydantic object from a model in transformers, with one call.

Usage: python transformers_pydantic.py [MODEL]
"""

import sys

from pydantic import BaseModel, Field
from transformers import AutoModelForCausalLM, AutoTokenizer

from maskwright.integrations.transformers import generate


class Person(BaseModel, extra="forbid"):
    name: str
    age: int = Field(ge=0)


name = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
tokenizer = AutoTokenizer.from_pretrained(name)
prompt = "Ada is 36 years old. Give her name and age as JSON."
print(repr(generate(model, tokenizer, prompt, Person, max_new_tokens=60)))
