// One drawn row at a time, labelled by keyboard. It is never sent a score.

import { el, setText } from "./dom.js";

const MOST_NUMBERED = 9;
const MOST_OFFERED = 60;
const SENDING_MS = 1000;

// Answers that Python has not echoed yet. They outlive a reload, and are then sent again.
function unheard(key, changes) {
  const name = `metricscope-answers-${key}`;
  try {
    if (!changes) return new Map(JSON.parse(localStorage.getItem(name) ?? "[]"));
    if (changes.size) localStorage.setItem(name, JSON.stringify([...changes]));
    else localStorage.removeItem(name);
  } catch {
    // With storage turned off, only the last moment's answers are at risk.
  }
  return changes ?? new Map();
}

class Labeller {
  constructor({ key, rows, labels, oneEach }) {
    Object.assign(this, { key, rows, labels, oneEach, pending: unheard(key), ticked: new Set() });
    this.progress = el("span", { class: "ms-note", "data-testid": "label-progress", role: "status" });
    this.name = el("strong", { "data-testid": "label-id" });
    this.text = el("p", { class: "ms-labeller-text", "data-testid": "label-text", "aria-live": "polite" });
    this.choices = el("div", { class: "ms-labeller-keys" });
    this.search =
      labels.length > MOST_NUMBERED &&
      el("input", { "aria-label": "Find a label", placeholder: "Type a label, then Enter", oninput: () => this.offer() });
    const confirms = labels.length > 1 && !oneEach;
    this.onward = [
      confirms && this.control("Enter", "Done: no other label applies", () => this.answer([...this.ticked])),
      this.control("→", "Skip", () => this.skip()),
    ].filter(Boolean);
    const moves = el("div", { class: "ms-labeller-keys" }, this.onward, this.control("←", "Back", () => this.go(this.place - 1)));
    this.element = el(
      "div",
      { class: "ms ms-card ms-labeller", tabindex: 0, "data-testid": "labeller", onkeydown: (event) => this.pressed(event) },
      el("div", { class: "ms-heading" }, this.name, this.progress),
      this.text,
      this.search,
      this.choices,
      moves,
    );
  }

  control(key, text, act, pressed) {
    const onclick = () => {
      act();
      this.focus();
    };
    const state = pressed === undefined ? null : String(pressed);
    return el("button", { type: "button", "aria-pressed": state, onclick }, key && el("kbd", {}, key), text);
  }

  focus() {
    (this.search || this.element).focus({ preventScroll: true });
  }

  update(heard) {
    this.answers = new Map(heard);
    for (const [row, given] of this.pending) {
      if (JSON.stringify(this.answers.get(row)) === JSON.stringify(given)) this.pending.delete(row);
      else this.answers.set(row, given);
    }
    unheard(this.key, this.pending);
    if (this.place !== undefined) return this.count();
    this.send();
    this.go(this.unanswered(0));
  }

  send() {
    clearTimeout(this.timer);
    this.timer = null;
    if (this.pending.size) this.component.setStateValue("answers", { key: this.key, given: [...this.pending] });
  }

  unanswered(from) {
    const open = (start) => this.rows.findIndex(({ row }, place) => place >= start && !this.answers.has(row));
    return [open(from), open(0), this.rows.length].find((place) => place >= 0);
  }

  answer(given) {
    const { row } = this.rows[this.place];
    const sorted = given && [...given].sort((first, second) => first - second);
    this.answers.set(row, sorted);
    this.pending.set(row, sorted);
    unheard(this.key, this.pending);
    this.go(this.unanswered(this.place + 1));
    // Each sending runs the page again, so quick answers travel together.
    if (this.place >= this.rows.length) this.send();
    else this.timer ??= setTimeout(() => this.send(), SENDING_MS);
  }

  skip() {
    if (this.answers.has(this.rows[this.place].row)) this.go(this.place + 1);
    else this.answer(null);
  }

  choose(label) {
    if (this.oneEach) return this.answer([label]);
    if (!this.ticked.delete(label)) this.ticked.add(label);
    if (this.search) this.search.value = "";
    this.offer();
  }

  go(place) {
    this.place = Math.max(place, 0);
    const shown = this.rows[this.place];
    for (const control of this.onward) control.hidden = !shown;
    this.ticked = new Set(this.answers.get(shown?.row) ?? []);
    setText(this.name, shown ? shown.id : "");
    setText(this.text, shown ? (shown.text ?? "This row has no text: look it up by its id.") : "That was the last row.");
    if (this.search) this.search.value = "";
    this.offer();
    this.count();
  }

  count() {
    const given = this.rows.map(({ row }) => this.answers.get(row));
    const skipped = given.filter((each) => each === null).length;
    const place = this.place < this.rows.length ? `Row ${this.place + 1} · ` : "";
    const done = `${given.filter(Boolean).length} of ${given.length} labelled`;
    setText(this.progress, place + done + (skipped ? ` · ${skipped} skipped` : ""));
  }

  // The labels that hold what was typed, the closest first. With nothing typed, the ticked ones lead.
  matches() {
    const typed = (this.search ? this.search.value : "").trim().toLowerCase();
    const rank = (label) => {
      const name = this.labels[label].toLowerCase();
      if (!typed) return this.search && this.ticked.has(label) ? 0 : 1;
      return [name === typed, name.startsWith(typed), name.includes(typed)].indexOf(true);
    };
    const found = [...this.labels.keys()].filter((label) => rank(label) >= 0);
    return found.sort((first, second) => rank(first) - rank(second));
  }

  offer() {
    const shown = this.rows[this.place];
    if (!shown) return this.choices.replaceChildren();
    if (this.labels.length === 1) {
      const said = this.answers.get(shown.row)?.length;
      return this.choices.replaceChildren(
        this.control("Y", `Yes: ${this.labels[0]}`, () => this.answer([0]), said === 1),
        this.control("N", "No", () => this.answer([]), said === 0),
      );
    }
    const keyOf = (label, place) => (this.search ? this.search.value && !place && "Enter" : this.keyOf(label));
    const offered = this.matches().slice(0, MOST_OFFERED);
    this.choices.replaceChildren(
      ...offered.map((label, place) =>
        this.control(keyOf(label, place), this.labels[label], () => this.choose(label), this.ticked.has(label)),
      ),
    );
  }

  // Classes that are digits have their own keys, or 1 would stand for the class 0.
  keyOf(label) {
    return this.labels.every((name) => /^\d$/.test(name)) ? this.labels[label] : String(label + 1);
  }

  action(key, onButton) {
    if (this.search?.value) {
      const [first] = this.matches();
      return key === "enter" && !onButton && first !== undefined && (() => this.choose(first));
    }
    if (key === "arrowleft") return () => this.go(this.place - 1);
    if (this.place >= this.rows.length) return null;
    if (key === "arrowright") return () => this.skip();
    if (this.labels.length === 1) return { y: () => this.answer([0]), n: () => this.answer([]) }[key];
    if (key === "enter") return !this.oneEach && !onButton && (() => this.answer([...this.ticked]));
    const label = this.search ? -1 : this.labels.findIndex((_, each) => this.keyOf(each) === key);
    return label >= 0 && (() => this.choose(label));
  }

  pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const act = this.action(event.key.toLowerCase(), event.target.tagName === "BUTTON");
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    // A key that is held down would label rows that nobody has read.
    if (!event.repeat && (this.place < this.rows.length || event.key === "ArrowLeft")) act();
    this.focus();
  }
}

export default function (component) {
  const parent = component.parentElement;
  const content = JSON.parse(component.data.json);
  const shape = JSON.stringify([content.key, content.labels, content.oneEach, content.rows.length]);
  const isNew = parent.shape !== shape;
  if (isNew) {
    parent.labeller?.element.remove();
    parent.labeller = new Labeller(content);
    parent.shape = shape;
    parent.append(parent.labeller.element);
  }
  parent.labeller.component = component;
  parent.labeller.update(content.answers);
  if (isNew) parent.labeller.focus();
}
