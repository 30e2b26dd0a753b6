// Turns the places that the server names into ranges `{start, end}` of a JavaScript string.

/** The strings, punctuation and other words of a JSON text. */
export const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+/g;

/** The server counts characters, where JavaScript counts halves of a surrogate pair. */
function rangeOfCharacter(text, from, index) {
  const characters = [...text.slice(from)];
  const start = from + characters.slice(0, index).join("").length;
  return { start, end: start + (characters[index]?.length ?? 0) };
}

export function rangeOfByte(text, offset) {
  const bytes = new TextEncoder().encode(text).subarray(0, offset);
  // As a stream, the decoder holds back a character that the offset is inside.
  const before = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes, { stream: true });
  return rangeOfCharacter(text, before.length, 0);
}

/** The line and the column that a message names, with the line as the index of its start. */
function positionIn(message, text) {
  const found = /line (\d+), column (\d+)/.exec(message);
  if (!found) return null;
  const linesBefore = text.split("\n").slice(0, found[1] - 1);
  const lineStart = linesBefore.reduce((length, line) => length + line.length + 1, 0);
  return { lineStart, column: Math.max(found[2] - 1, 0) };
}

/** For a message about a grammar, whose columns count characters. Null if it names no place. */
export function rangeInGrammar(message, text) {
  const position = positionIn(message, text);
  if (!position) return null;
  const { start, end } = rangeOfCharacter(text, position.lineStart, position.column);
  const word = /^\w+/.exec(text.slice(start));
  return { start, end: word ? start + word[0].length : end };
}

/** For a message about JSON's syntax, whose columns count bytes. Null if it names no place. */
export function rangeInBrokenJson(message, text) {
  const position = positionIn(message, text);
  if (!position) return null;
  const { start, end } = rangeOfByte(text.slice(position.lineStart), position.column);
  return { start: position.lineStart + start, end: position.lineStart + end };
}

/** For a message about a regex. Null if it names no character. */
export function rangeInRegex(message, text) {
  const found = /^regex, at character (\d+)/.exec(message);
  return found && rangeOfCharacter(text, 0, Number(found[1]));
}

/**
 * The member or item of a valid JSON text that a pointer names, or else the nearest one around it.
 * The range runs from its key to the end of its value's first token.
 */
export function rangeOfPointer(text, pointer) {
  const wanted = pointer.split("/").slice(1).map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));
  const path = []; // For each open array its index, and for each open object its key or null.
  let nearest = null;
  let nearestDepth = -1;
  let keyStart = null;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    const last = path.length - 1;
    if (token === "}" || token === "]") {
      path.pop();
    } else if (token === ",") {
      path[last] = typeof path[last] === "number" ? path[last] + 1 : null;
    } else if (path[last] === null) {
      path[last] = JSON.parse(token);
      keyStart = index;
    } else if (token !== ":") {
      if (path.length > nearestDepth && path.every((name, depth) => String(name) === wanted[depth])) {
        nearest = { start: keyStart ?? index, end: index + token.length };
        nearestDepth = path.length;
      }
      keyStart = null;
      if (token === "{") path.push(null);
      if (token === "[") path.push(0);
    }
  }
  return nearest;
}

export const lineOf = (text, { start }) => text.slice(0, start).split("\n").length;
