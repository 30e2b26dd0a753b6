#!/usr/bin/env bash
# Asks a running `./run serve` for a JSON document.
set -euo pipefail

curl --silent --show-error --fail-with-body \
  "${OPENAI_BASE_URL:-http://127.0.0.1:8000/v1}/chat/completions" \
  --header 'Content-Type: application/json' \
  --data '{
    "messages": [{"role": "user", "content": "Ada is 36 years old."}],
    "max_tokens": 60,
    "temperature": 0,
    "response_format": {
      "type": "json_schema",
      "json_schema": {
        "name": "person",
        "schema": {
          "type": "object",
          "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
          "required": ["name", "age"],
          "additionalProperties": false
        }
      }
    }
  }'
echo
