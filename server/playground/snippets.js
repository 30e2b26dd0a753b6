// Writes a chat request as a program. Neither holds the API key: they read it from the environment.
import { JSON_TOKEN } from "./places.js";
import { bodyOf } from "./request.js";

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curl(baseUrl, fields, needsKey) {
  return [
    `curl ${shellWord(`${baseUrl}/chat/completions`)}`,
    "-H 'Content-Type: application/json'",
    ...(needsKey ? ['-H "Authorization: Bearer $MASKWRIGHT_API_KEY"'] : []),
    `-d ${shellWord(bodyOf(fields))}`,
  ].join(" \\\n  ");
}

const PYTHON_WORDS = { true: "True", false: "False", null: "None" };

/** Strings are spelled again, since Python reads `\/` and escaped surrogate pairs differently. */
function pythonValue(json) {
  return json.replace(JSON_TOKEN, (token) =>
    token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : (PYTHON_WORDS[token] ?? token),
  );
}

export function python(baseUrl, { structured_outputs, ...fields }, needsKey) {
  // The client has no argument for a regex or a grammar.
  if (structured_outputs) fields.extra_body = `{"structured_outputs": ${structured_outputs}}`;
  const key = needsKey ? 'os.environ["MASKWRIGHT_API_KEY"]' : '"unused"';
  const argument = ([name, json]) => `    ${name}=${pythonValue(json).replaceAll("\n", "\n    ")},`;
  return [
    ...(needsKey ? ["import os", ""] : []),
    "from openai import OpenAI",
    "",
    `client = OpenAI(base_url=${JSON.stringify(baseUrl)}, api_key=${key})`,
    "reply = client.chat.completions.create(",
    ...Object.entries(fields).map(argument),
    ")",
    `print(reply.choices[0].message.${fields.tools ? "tool_calls" : "content"})`,
  ].join("\n");
}
