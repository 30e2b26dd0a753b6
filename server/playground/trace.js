// Shows a reply's tokens as they arrive, each with where it came from.
import { byId, counted, element } from "./dom.js";

const visible = (text) => text.replaceAll(" ", "␣").replaceAll("\n", "↵").replaceAll("\t", "⇥");

function percent(logprob) {
  const share = 100 * Math.exp(logprob);
  return share < 1 ? "<1%" : `${Math.round(share)}%`;
}

function preferredToken({ token, logprob }) {
  const chip = element("span", "preferred");
  Object.assign(chip.dataset, { token: visible(token), chance: percent(logprob) });
  chip.title = `The model preferred ${JSON.stringify(token)}, at ${percent(logprob)}`;
  return chip;
}

/** One reply. Making it clears the one before. */
export class Trace {
  #output = byId("output");
  #decoder = new TextDecoder("utf-8", { ignoreBOM: true }); // A token can end inside a character.
  #counts = { sampled: 0, forced: 0, steered: 0, overruled: 0 };
  #awaitsFrame = false;

  constructor() {
    this.#output.replaceChildren();
    this.#showCounts();
  }

  /** Takes the `trace` of a chunk. */
  add(entries) {
    const output = this.#output;
    this.#followTheEnd();
    for (const entry of entries) {
      this.#counts[entry.source] += 1;
      if (entry.preferred) {
        this.#counts.overruled += 1;
        output.append(preferredToken(entry.preferred));
      }
      output.append(this.#tokenElement(entry));
    }
    this.#showCounts();
  }

  /** Says how the reply ended, given its last choice. */
  summary({ finish_reason, steered }) {
    const { sampled, forced, steered: steeredTokens } = this.#counts;
    const tokens = counted(sampled + forced + steeredTokens, "token");
    const changed = steered?.map((pointer) => pointer || "the output").join(", ");
    const budget = changed ? ` To fit, the budget changed ${changed}.` : "";
    return `${tokens}, and finish_reason is "${finish_reason}".${budget}`;
  }

  /** Unless the user has scrolled up. Measuring lays the page out, so it is done once a frame. */
  #followTheEnd() {
    if (this.#awaitsFrame) return;
    this.#awaitsFrame = true;
    const output = this.#output;
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    requestAnimationFrame(() => {
      this.#awaitsFrame = false;
      if (isAtEnd) output.scrollTop = output.scrollHeight;
    });
  }

  #tokenElement({ token, bytes, source }) {
    const text = bytes ? this.#decoder.decode(Uint8Array.from(bytes), { stream: true }) : token;
    const span = element("span", `token ${source}`, text);
    span.classList.toggle("control", !bytes);
    span.classList.toggle("ends-line", text.startsWith("\n"));
    span.title = `${JSON.stringify(token)}: ${source}`;
    return span;
  }

  #showCounts() {
    for (const [name, count] of Object.entries(this.#counts)) byId(`count-${name}`).textContent = count;
  }
}
