// Writes the bodies of requests. A body's fields map names to JSON *text*, because parsing a schema
// would round its numbers and move keys such as "2" to the front.

export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** `constraint` is `{kind, source}`, as the user typed it. */
function constraintFields({ kind, source }) {
  if (kind === "regex" || kind === "grammar") {
    return { structured_outputs: `{"${kind}": ${JSON.stringify(source)}}` };
  }
  // Sent as a string, broken JSON gets the server's own account of what is wrong, and where.
  if (!isJson(source)) return { structured_outputs: `{"json": ${JSON.stringify(source)}}` };
  if (kind === "tools") return { tools: source.trim(), tool_choice: '"required"' };
  const format = `{"name": "answer", "schema": ${source.trim()}}`;
  return { response_format: `{"type": "json_schema", "json_schema": ${format}}` };
}

export function checkFields(constraint, text) {
  return { ...constraintFields(constraint), ...(text ? { text: JSON.stringify(text) } : {}) };
}

export function chatFields(constraint, { model, prompt, maxTokens, temperature }) {
  return {
    model: JSON.stringify(model),
    messages: `[{"role": "user", "content": ${JSON.stringify(prompt)}}]`,
    max_tokens: JSON.stringify(maxTokens),
    temperature: JSON.stringify(temperature),
    ...constraintFields(constraint),
  };
}

export function bodyOf(fields) {
  const members = Object.entries(fields).map(([name, json]) => `"${name}": ${json}`);
  return `{\n  ${members.join(",\n").replaceAll("\n", "\n  ")}\n}`;
}
