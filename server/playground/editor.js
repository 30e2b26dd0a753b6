// A textarea that can mark ranges of its text. style.css lays it over a copy that holds the marks.
import { element } from "./dom.js";

export class Editor {
  #field;
  #copy = element("pre", "");

  /** `onInput` is called when the user changes the text. */
  constructor(textarea, onInput) {
    this.#field = textarea;
    this.#copy.setAttribute("aria-hidden", "true");
    const frame = element("div", "editor", this.#copy);
    textarea.replaceWith(frame);
    frame.append(textarea);
    Object.assign(textarea, { spellcheck: false, autocapitalize: "off", rows: 1 });
    textarea.addEventListener("input", () => {
      this.mark([]);
      onInput();
    });
  }

  get text() {
    return this.#field.value;
  }

  set text(text) {
    this.#field.value = text;
    this.mark([]);
  }

  /** Replaces the marks. Each is `{start, end, severity}`. Of two that overlap, the earlier shows. */
  mark(marks) {
    const text = this.text;
    const parts = document.createDocumentFragment();
    let done = 0;
    for (const { start, end, severity } of [...marks].sort((a, b) => a.start - b.start)) {
      if (start < done) continue;
      // A line break has no width, so it gets an empty mark, which style.css widens.
      const marked = text.slice(start, end).replace(/^\n$/, "");
      parts.append(text.slice(done, start), element("mark", severity, ...(marked ? [marked] : [])));
      done = start + marked.length;
    }
    parts.append(text.slice(done), "\n"); // Without it, an empty last line would have no height.
    this.#copy.replaceChildren(parts);
  }

  select({ start, end }) {
    this.#field.setSelectionRange(start, start);
    this.#field.focus(); // This scrolls to the caret, but not to a range.
    this.#field.setSelectionRange(start, end);
  }
}
