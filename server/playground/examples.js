// What the page offers to start from. The first of each kind fills that kind's tab.
// `text` is an output to test, and `maxTokens` may be left out.

export const EXAMPLES = [
  {
    title: "Extract a booking",
    kind: "schema",
    source: `{
  "type": "object",
  "properties": {
    "guest": {"type": "string"},
    "arrives": {"type": "string", "format": "date"},
    "nights": {"type": "integer", "minimum": 1},
    "view": {"enum": ["sea", "garden"]}
  },
  "required": ["guest", "arrives", "nights", "view"]
}`,
    prompt: "Ada Lovelace wants three nights from 5 March 2027, in a room that looks at the ocean.",
    text: '{"guest": "Ada", "arrives": "2027-02-30", "nights": 3, "view": "sea"}',
  },
  {
    title: "Finish within a tight budget",
    kind: "schema",
    source: `{
  "type": "object",
  "properties": {
    "planets": {"type": "array", "items": {"type": "string"}},
    "largest": {"type": "string"}
  },
  "required": ["planets", "largest"]
}`,
    prompt: "List the eight planets, and name the largest.",
    text: '{"planets": ["Mercury", "Venus"',
    maxTokens: 32,
  },
  {
    title: "Find mistakes in a schema",
    kind: "schema",
    source: `{
  "type": "object",
  "properties": {
    "name": {"type": "string", "minlength": 1},
    "age": {"type": "int"},
    "filter": {"type": "string", "format": "regex"}
  },
  "required": ["name", "age"]
}`,
    prompt: "Ada is 36 years old.",
    text: '{"name": "Ada", "age": "36"}',
  },
  {
    title: "A date",
    kind: "regex",
    source: String.raw`\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`,
    prompt: "On which day did Apollo 11 land on the Moon?",
    text: "1969-13-20",
  },
  {
    title: "A label and its reason",
    kind: "regex",
    source: "(Positive|Negative), because [a-z ,']{10,80}\\.",
    prompt: "Is this review positive or negative? The soup was cold and the waiter was rude.",
    text: "Neutral, because it was fine.",
  },
  {
    title: "SQL over one table, in GBNF",
    kind: "grammar",
    source: `root    ::= "SELECT " columns " FROM boats" where? ";"
columns ::= "*" | column (", " column)*
where   ::= " WHERE " column " " [<=>] " " [0-9]+
column  ::= "name" | "length" | "year"`,
    prompt: "Write SQL for the names of the boats with a length over 12.",
    text: "SELECT price FROM boats;",
  },
  {
    title: "Arithmetic, in Lark",
    kind: "grammar",
    source: `start: sum "=" INT
sum: product (("+" | "-") product)*
product: atom (("*" | "/") atom)*
atom: INT | "(" sum ")"

%import common.INT
%ignore " "`,
    prompt: "Write as an equation: two times three is six.",
    text: "(2 + ) * 3 = 6",
  },
  {
    title: "Weather and timers",
    kind: "tools",
    source: `[
  {"type": "function", "function": {
    "name": "get_weather",
    "description": "The weather in a city",
    "parameters": {"type": "object", "required": ["city", "unit"],
      "properties": {
        "city": {"type": "string"},
        "unit": {"enum": ["celsius", "fahrenheit"]}}}}},
  {"type": "function", "function": {
    "name": "set_timer",
    "description": "Starts a timer",
    "parameters": {"type": "object", "required": ["minutes"],
      "properties": {"minutes": {"type": "integer", "minimum": 1}}}}}
]`,
    prompt: "What is the weather in Lisbon, in celsius?",
    text: '{"city": "Lisbon", "unit": "kelvin"}',
  },
];
