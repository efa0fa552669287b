// Builds elements. Text only ever enters as text nodes, so users' names cannot become markup.

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function button(text, name, onclick) {
  return el("button", { type: "button", class: "ms-button", "aria-label": name, title: name, onclick }, text);
}

export function helpTip(text) {
  if (!text) return null;
  const hide = (event) => event.key === "Escape" && event.target.blur();
  return el(
    "span",
    { class: "ms-help" },
    el("button", { type: "button", "aria-label": text, onkeydown: hide }, "?"),
    el("span", { "aria-hidden": "true" }, text),
  );
}

export function cardHeading(title, help, ...extras) {
  return el("div", { class: "ms-heading" }, el("span", { class: "ms-title", title }, title), helpTip(help), ...extras);
}

export function save(url, name) {
  el("a", { href: url, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
}

export function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}
