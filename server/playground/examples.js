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
    prompt: "Ada Lovelace arrives on 2027-03-05 for three nights, and wants to look at the ocean.",
    text: '{"guest": "Ada", "arrives": "2027-02-30", "nights": 3, "view": "sea"}',
  },
  {
    title: "Finish within a tight budget",
    kind: "schema",
    source: `{
  "type": "object",
  "properties": {
    "fruits": {"type": "array", "items": {"type": "string"}},
    "customer": {"type": "string"}
  },
  "required": ["fruits", "customer"]
}`,
    prompt: "Ada orders apples, pears, plums, figs, limes, dates, cherries and melons.",
    text: '{"fruits": ["apples", "pears"',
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
    source: String.raw`(19|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`,
    prompt: "Apollo 11 landed on July 20, 1969. Give that date as YYYY-MM-DD.",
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
