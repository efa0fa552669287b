// The Decide page's table. Python formats every cell and reads every edit; this only shows them.
import { el, setText } from "./dom.js";

// Rows are built as they are scrolled to, so that a thousand labels open as fast as a hundred.
const ROWS_AT_A_TIME = 80;
const ROW_STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };
const BLANK_CELL = { text: "", order: null, full: "" };
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

// A box that shows a rounded value, and the exact one while it is being edited.
class TypedCell {
  constructor(name, send) {
    this.send = send;
    this.control = el("input", {
      type: "text",
      autocomplete: "off",
      "aria-label": name,
      onfocus: () => this.reset(),
      oninput: () => {
        this.typing = true;
      },
      onblur: () => this.commit(),
      onkeydown: (event) => this.pressed(event),
    });
  }

  pressed({ key }) {
    if (key === "Escape") this.typing = false;
    if (key === "Enter" || key === "Escape") this.commit();
  }

  commit() {
    if (!this.typing) return this.reset();
    this.typing = false;
    this.cell = { text: this.control.value };
    this.send(this.control.value);
  }

  reset() {
    if (this.typing) return;
    const focused = document.activeElement === this.control;
    const text = (focused && this.cell.full) || this.cell.text;
    if (this.control.value === text) return;
    this.control.value = text;
    if (focused) this.control.select();
  }

  show(cell) {
    this.cell = cell;
    this.reset();
  }
}

function cellOf(column, label, send) {
  const name = `${column.title} of ${label}`;
  if (column.kind === "typed") return new TypedCell(name, send);
  if (column.kind === "choice") {
    const options = column.options.map((text) => el("option", {}, text));
    const control = el("select", { "aria-label": name, onchange: () => send(control.value) }, options);
    return { control, show: ({ text }) => Object.assign(control, { value: text }) };
  }
  const control = column.kind === "label" ? el("button", { type: "button", onclick: () => send("") }) : el("span");
  return { control, show: ({ text }) => setText(control, text) };
}

class SheetRow {
  constructor(sheet, label) {
    this.sheet = sheet;
    this.label = label;
    this.cells = sheet.columns.map((column) => cellOf(column, label, (text) => sheet.send(label, column.key, text)));
    const boxes = sheet.columns.map(({ key, kind }, index) =>
      el(
        kind === "label" ? "th" : "td",
        { scope: kind === "label" && "row", class: `ms-sheet-${kind}`, "data-column": key },
        this.cells[index].control,
      ),
    );
    this.line = el("tr", {}, boxes);
    this.element = el("tbody", { "data-label": label, onfocusin: () => sheet.enter(this) }, this.line);
    this.setReachable(false);
  }

  // Tab runs along one row and then leaves the table; the arrow keys change rows.
  setReachable(reachable) {
    for (const control of this.line.querySelectorAll("input, select, button")) control.tabIndex = reachable ? 0 : -1;
  }

  show(cells, refusals = {}) {
    const { columns } = this.sheet;
    columns.forEach(({ key }, index) => {
      const cell = cells[key] ?? BLANK_CELL;
      if (!this.sheet.awaits(this.label, key)) this.cells[index].show(cell);
      this.cells[index].control.title = cell.full || (key === "label" ? cell.text : "");
      this.cells[index].control.ariaInvalid = key in refusals ? "true" : null;
    });
    this.element.classList.toggle("ms-sheet-chosen", this.label === this.sheet.content.chosen);
    const said = JSON.stringify(refusals);
    if (said === this.said) return;
    this.said = said;
    while (this.line.nextSibling) this.line.nextSibling.remove();
    columns.forEach(({ key }, index) => {
      if (!(key in refusals)) return;
      const words = el("div", { class: "ms-warning", role: "alert", "data-testid": "refusal" }, refusals[key]);
      this.element.append(el("tr", {}, el("td", { colspan: index }), el("td", { colspan: columns.length - index }, words)));
    });
  }
}

class Sheet {
  unheard = [];
  rows = new Map();
  count = ROWS_AT_A_TIME;

  constructor({ columns, subject, sort }) {
    Object.assign(this, { columns, subject, sort });
    this.headings = columns.map((column) =>
      el("th", { scope: "col", class: `ms-sheet-${column.kind}` }, el("button", { type: "button", onclick: () => this.sortBy(column) }, column.title)),
    );
    this.table = el("table", { "aria-label": "Labels", onkeydown: (event) => this.pressed(event) }, el("thead", {}, el("tr", {}, this.headings)));
    this.element = el("div", { class: "ms ms-sheet", "data-testid": "label-table", onscroll: () => this.scrolled() }, this.table);
  }

  // Every edit is sent until Python has heard it, since a quick second one replaces the first.
  send(label, column, text) {
    this.held = true;
    const was = this.cells.get(label)[column]?.text;
    this.unheard.push({ ...this.subject, label, column, text, was, ticket: String(Math.random()) });
    this.component.setStateValue("edits", [...this.unheard]);
  }

  awaits(label, column) {
    return this.unheard.some((edit) => edit.label === label && edit.column === column);
  }

  update(content) {
    const forgotten = this.content && this.content.listener !== content.listener;
    this.content = content;
    this.cells = new Map(content.rows.map((cells) => [cells.label.text, cells]));
    this.refusals = new Map(content.refusals);
    this.unheard = this.unheard.slice(this.unheard.findIndex(({ ticket }) => ticket === content.heard) + 1);
    if (forgotten && this.unheard.length > 0) {
      this.unheard = this.unheard.map((edit) => ({ ...edit, late: content.listener }));
      this.component.setStateValue("edits", [...this.unheard]);
    }
    content.columns.forEach(({ help }, index) => {
      this.headings[index].title = help;
    });
    // Rows that are still being worked out find their place, unless the user is at work in them.
    if (!this.held && !document.activeElement?.closest(".ms-sheet tbody")) this.arrange();
    this.draw();
  }

  sortBy({ key, kind }) {
    const usual = ["label", "choice", "text"].includes(kind) ? 1 : -1;
    this.sort = { key, sign: key === this.sort.key ? -this.sort.sign : usual };
    this.held = false;
    this.arrange();
    this.draw();
  }

  arrange() {
    const { key, sign } = this.sort;
    const rank = (label) => this.cells.get(label)[key]?.order ?? null;
    this.order = [...this.cells.keys()].sort((first, second) => {
      const [a, b] = [rank(first), rank(second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return sign * (typeof a === "string" ? inOrder(a, b) : a - b);
    });
  }

  draw() {
    const shown = this.order.slice(0, this.count).map((label) => {
      if (!this.rows.has(label)) this.rows.set(label, new SheetRow(this, label));
      this.rows.get(label).show(this.cells.get(label), this.refusals.get(label));
      return this.rows.get(label);
    });
    // A row that is in its place is left there: moving it would take the focus away.
    let previous = this.table.tHead;
    for (const { element } of shown) {
      if (previous.nextSibling !== element) previous.after(element);
      previous = element;
    }
    while (previous.nextSibling) previous.nextSibling.remove();
    if (!this.entered?.element.parentNode) this.enter(shown[0]);
    this.columns.forEach(({ key }, index) => {
      const direction = this.sort.sign > 0 ? "ascending" : "descending";
      this.headings[index].ariaSort = key === this.sort.key ? direction : null;
    });
  }

  enter(row) {
    this.entered?.setReachable(false);
    this.entered = row;
    row.setReachable(true);
  }

  extend() {
    if (this.count >= this.order.length) return;
    this.count += ROWS_AT_A_TIME;
    this.draw();
  }

  scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    if (scrollHeight - scrollTop < 2 * clientHeight) this.extend();
  }

  pressed(event) {
    const column = this.entered.cells.findIndex(({ control }) => control === event.target);
    if (!(event.key in ROW_STEPS) || event.altKey || column < 0) return;
    event.preventDefault();
    const place = Math.max(0, Math.min(this.order.indexOf(this.entered.label) + ROW_STEPS[event.key], this.order.length - 1));
    if (place >= this.count) this.extend();
    const { control } = this.rows.get(this.order[place]).cells[column];
    control.focus();
    control.select?.();
  }
}

export default function (component) {
  const parent = component.parentElement;
  const content = JSON.parse(component.data.json);
  const shape = JSON.stringify([content.subject, content.columns.map(({ key }) => key)]);
  if (parent.shape !== shape) {
    parent.sheet?.element.remove();
    const kept = content.columns.some(({ key }) => key === parent.sheet?.sort.key);
    parent.sheet = new Sheet(kept ? { ...content, sort: parent.sheet.sort } : content);
    parent.shape = shape;
    parent.append(parent.sheet.element);
  }
  parent.sheet.component = component;
  parent.sheet.update(content);
}
