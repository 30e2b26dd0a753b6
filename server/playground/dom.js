// Builds the page's elements. A string only ever becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

/** `children` are elements or strings. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
