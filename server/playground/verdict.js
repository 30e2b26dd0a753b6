// Shows what /check said: of the constraint, and of the text that is tested against it.
import { counted, element } from "./dom.js";
import * as places from "./places.js";
import { isJson } from "./request.js";

const MEANINGS = {
  exact: "It is enforced exactly.",
  narrowed: "Every output is valid, but some valid outputs cannot be generated.",
  refused: "A request with it gets this error.",
};

const badge = (word) => element("span", `badge ${word}`, word);
const asWarning = (label) => (remark) => ({ ...remark, severity: "warning", label });
const headline = (status) => element("p", "", badge(status), MEANINGS[status]);

/** The server's pointers start at a tool's parameters. An error names its field as `tools[1].type`. */
function pointerIntoTools(tools, { pointer, tool, param }) {
  if (!Array.isArray(tools)) return "";
  const index = tools.findIndex((each) => (each?.function ?? each?.custom ?? each)?.name === tool);
  const steps = param ? param.split(/[.[\]]+/).filter(Boolean).slice(1) : [index];
  if (pointer) steps.push(...(tools[steps[0]]?.function ? ["function"] : []), "parameters");
  return steps.map((step) => `/${step}`).join("") + (pointer ?? "");
}

function rangeOf(remark, { kind, source }) {
  if (kind === "regex") return places.rangeInRegex(remark.reason, source);
  if (kind === "grammar") return places.rangeInGrammar(remark.reason, source);
  if (!isJson(source)) return places.rangeInBrokenJson(remark.reason, source);
  const pointer = kind === "tools" ? pointerIntoTools(JSON.parse(source), remark) : remark.pointer;
  return pointer ? places.rangeOfPointer(source, pointer) : null;
}

/** Marks each remark's place in the editor, and returns a paragraph for each. */
function showRemarks(remarks, kind, editor) {
  const source = editor.text;
  const placed = remarks.map((remark) => ({ ...remark, range: rangeOf(remark, { kind, source }) }));
  editor.mark(placed.filter(({ range }) => range).map(({ range, severity }) => ({ ...range, severity })));
  return placed.map(({ reason, severity, label, range }) => {
    const paragraph = element("p", `remark ${severity}`);
    if (range) {
      const link = element("button", "", `Line ${places.lineOf(source, range)}`);
      link.addEventListener("click", () => editor.select(range));
      paragraph.append(link);
    }
    // The mark takes the place of the message's own position, and of its excerpt with a caret.
    const words = range ? reason.split("\n")[0].replace(/^line \d+, column \d+: /, "") : reason;
    paragraph.append(label + words);
    return paragraph;
  });
}

function shortestOutput({ tool, shortest, min_tokens }) {
  const title = tool ? `Shortest input of ${tool}` : "Shortest output";
  const caption = element("span", "note", `${title} (${counted(min_tokens, "token")} with its end)`);
  const text = shortest
    ? element("code", "", shortest)
    : element("em", "", shortest === "" ? " is empty" : " is too long to show");
  return element("p", "shortest", caption, text);
}

export function showVerdict(panel, { status, narrowings, warnings, constraints }, kind, editor) {
  const remarks = [...narrowings.map(asWarning("Narrowed: ")), ...warnings.map(asWarning("Warning: "))];
  panel.replaceChildren(
    headline(status),
    ...showRemarks(remarks, kind, editor),
    ...constraints.map(shortestOutput),
  );
}

export function showRefusal(panel, { message, param, pointer, warnings }, kind, editor) {
  const error = { reason: message, param, pointer, severity: "error", label: "" };
  const remarks = [error, ...warnings.map(asWarning("Warning: "))];
  panel.replaceChildren(headline("refused"), ...showRemarks(remarks, kind, editor));
}

/** Each tool gets a line. If all reject the text, the mark is at the furthest place that one reached. */
export function showJudgement(panel, { constraints }, editor) {
  const line = ({ tool, rejection }) =>
    element(
      "p",
      "",
      badge(rejection ? "rejected" : "accepted"),
      tool ? element("b", "", `${tool}: `) : "",
      rejection?.message ?? "The masks allow this text.",
    );
  panel.replaceChildren(...constraints.map(line));
  const rejections = constraints.map(({ rejection }) => rejection);
  if (rejections.length === 0 || rejections.includes(null)) return editor.mark([]);
  const furthest = Math.max(...rejections.map(({ offset }) => offset));
  editor.mark([{ ...places.rangeOfByte(editor.text, furthest), severity: "error" }]);
}
