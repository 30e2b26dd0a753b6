// Connects the page's controls to the server.
import * as api from "./api.js";
import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { bodyOf, chatFields, checkFields } from "./request.js";
import * as snippets from "./snippets.js";
import { Trace } from "./trace.js";
import { showJudgement, showRefusal, showVerdict } from "./verdict.js";

const TYPING_PAUSE_MS = 150;
const RECONNECT_MS = 1000;
const COPIED_MS = 1500;
const DEFAULT_MAX_TOKENS = 512; // With much less, the server holds tokens back in case they do not fit.

const sourceEditor = new Editor(byId("source"), onEdit);
const textEditor = new Editor(byId("text"), onEdit);

let model = null; // Its name, once the server has answered.
let kind = null;
const drafts = {}; // What each of the other kinds' tabs holds, in the form of an example.
let checking = new AbortController();
let running = null; // An AbortController, while a reply streams.
let reconnecting = null;

const constraint = () => ({ kind, source: sourceEditor.text });

function currentChatFields() {
  return chatFields(constraint(), {
    model: model ?? "",
    prompt: byId("prompt").value,
    maxTokens: byId("max-tokens").valueAsNumber,
    temperature: byId("temperature").valueAsNumber,
  });
}

// The server.

async function connect() {
  clearTimeout(reconnecting);
  try {
    model = await api.modelName();
  } catch (error) {
    return disconnect(error);
  }
  byId("model").textContent = model;
  byId("key-form").hidden = true;
  onEdit();
}

const isDisconnection = (error) => [0, 401, 502, 503].includes(error.status);

/** Asks for the key if that is what is missing, and otherwise keeps trying. */
function disconnect(error) {
  model = null;
  byId("run").disabled = true;
  byId("verdict").replaceChildren(element("p", "note", "The verdict needs the server."));
  clearJudgement();
  if (error.status !== 401) {
    byId("model").textContent = `Waiting: ${error.message}`;
    clearTimeout(reconnecting);
    reconnecting = setTimeout(connect, RECONNECT_MS);
    return;
  }
  byId("model").textContent = "Waiting for the API key";
  byId("key-problem").textContent = api.hasKey() ? "That is not this server's key." : "";
  byId("key-form").hidden = false;
  byId("key").focus();
}

// Checking.

function onEdit() {
  showSnippet();
  checking.abort();
  checking = new AbortController();
  if (model !== null) setTimeout(check, TYPING_PAUSE_MS, checking.signal);
}

async function check(signal) {
  if (signal.aborted) return;
  const [verdict, judgement] = [byId("verdict"), byId("judgement")];
  const show = (panel, ...children) => panel.replaceChildren(...children);
  const ask = (text) => api.check(bodyOf(checkFields(constraint(), text)), signal);
  if (sourceEditor.text === "") {
    show(verdict, element("p", "note", "Type a constraint, or pick an example."));
    return setUsable(false);
  }

  // The text has a request of its own, so that an error about it does not hide the verdict.
  let panel = verdict;
  try {
    showVerdict(verdict, await ask(""), kind, sourceEditor);
    setUsable(true);
    panel = judgement;
    if (textEditor.text === "") return show(judgement);
    showJudgement(judgement, await ask(textEditor.text), textEditor);
  } catch (error) {
    if (signal.aborted) return;
    if (isDisconnection(error)) return disconnect(error);
    if (panel === judgement || error.status !== 400) {
      clearJudgement(); // It was of an earlier constraint or text.
      return show(panel, element("p", "problem", error.message));
    }
    showRefusal(verdict, error, kind, sourceEditor);
    setUsable(false);
  }
}

/** Without a usable constraint there is nothing to run, and nothing to judge a text by. */
function setUsable(isUsable) {
  byId("run").disabled = !isUsable;
  if (!isUsable) clearJudgement();
}

function clearJudgement() {
  byId("judgement").replaceChildren();
  textEditor.mark([]);
}

// Running.

function showOutcome(text, className = "") {
  Object.assign(byId("outcome"), { textContent: text, className });
}

function showRunning(isRunning) {
  const [shown, hidden] = isRunning ? [byId("stop"), byId("run")] : [byId("run"), byId("stop")];
  const hadFocus = document.activeElement === hidden;
  hidden.hidden = true;
  shown.hidden = false;
  if (hadFocus) shown.focus({ preventScroll: true });
  byId("output").setAttribute("aria-busy", isRunning);
}

async function run() {
  if (running || byId("run").disabled) return;
  running = new AbortController();
  const body = bodyOf({ ...currentChatFields(), stream: "true", return_trace: "true" });
  const trace = new Trace();
  showRunning(true);
  showOutcome("Generating…", "note");
  try {
    for await (const choice of api.streamChat(body, running.signal)) {
      trace.add(choice.trace);
      if (choice.finish_reason) showOutcome(trace.summary(choice));
    }
  } catch (error) {
    if (running.signal.aborted) showOutcome("Stopped.", "note");
    else showOutcome(error.message, "problem");
    if (isDisconnection(error)) disconnect(error);
  }
  running = null;
  showRunning(false);
}

// The request as a program.

function showSnippet() {
  const write = snippets[byId("languages").querySelector(":checked").value];
  const baseUrl = new URL("v1", document.baseURI).href;
  byId("snippet").textContent = write(baseUrl, currentChatFields(), api.hasKey());
}

async function copySnippet() {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(byId("snippet").textContent);
  } catch {
    // Browsers have no clipboard API on plain HTTP, except from localhost.
    getSelection().selectAllChildren(byId("snippet"));
    isCopied = document.execCommand("copy");
  }
  byId("copy").textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (byId("copy").textContent = "Copy"), COPIED_MS);
}

// Examples and tabs.

function load(example) {
  if (kind !== null) {
    const [prompt, maxTokens] = [byId("prompt").value, byId("max-tokens").value];
    drafts[kind] = { ...constraint(), text: textEditor.text, prompt, maxTokens };
  }
  kind = example.kind;
  byId("kinds").querySelector(`[value=${kind}]`).checked = true;
  sourceEditor.text = example.source;
  textEditor.text = example.text;
  byId("prompt").value = example.prompt;
  byId("max-tokens").value = example.maxTokens ?? DEFAULT_MAX_TOKENS;
  running?.abort();
  new Trace();
  showOutcome("");
  onEdit();
}

byId("examples").append(...EXAMPLES.map(({ kind, title }, index) => new Option(`${title} (${kind})`, index)));
byId("examples").addEventListener("change", ({ target }) => {
  load(EXAMPLES[target.value]);
  target.value = ""; // So that the same example can be picked again.
});
byId("kinds").addEventListener("change", ({ target }) => {
  load(drafts[target.value] ?? EXAMPLES.find((example) => example.kind === target.value));
});
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  api.useKey(byId("key").value.trim());
  byId("key").value = "";
  connect();
});
byId("run-form").addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
byId("run-form").addEventListener("input", showSnippet);
byId("stop").addEventListener("click", () => running?.abort());
byId("languages").addEventListener("change", showSnippet);
byId("copy").addEventListener("click", copySnippet);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("run-form").requestSubmit();
});

load(EXAMPLES[0]);
connect();
