// The rubric, the mark and the comment, beside the answer.
//
// A choice is {items, mark, comment}. `items` is null until the marker has chosen, and an empty
// list when none applies. `mark` is a typed number that replaces the items' sum, or null.

import { $, $$, element, prompt } from "./common.js";

export const points = (value) => String(Math.round(value * 100) / 100).replace("-", "−");

export class Panel {
  rubric = { items: [], start: 0, most: 0 };
  comments = [];
  enabled = false; // With no answer shown, the rubric can still be edited.
  #items = null;

  constructor(changed, edit) {
    Object.assign(this, { changed, edit });
    $("#none").addEventListener("change", () => this.toggleNone());
    for (const field of $$("#mark, #comment")) field.addEventListener("input", () => this.#edited());
    $("#reuse-dialog input").addEventListener("input", () => this.#listComments());
    $("#reuse-dialog").addEventListener("keydown", moveAmongComments);
  }

  /** `mark` is NaN where the text is not a number. */
  get choice() {
    const typed = $("#mark").value.trim().replace(",", ".");
    // An item may have left rubrics.md since it was chosen.
    const kept = this.#items?.filter((id) => this.rubric.items.some((item) => item.id === id));
    const items = kept?.length || this.#items?.length === 0 ? kept : null;
    return { items, mark: typed ? Number(typed) : null, comment: $("#comment").value };
  }

  set choice({ items, mark, comment }) {
    this.#items = items;
    $("#mark").value = mark ?? "";
    $("#comment").value = comment;
    this.#draw();
  }

  /** Why the choice cannot be saved as a mark, if it cannot. */
  get problem() {
    const { items, mark } = this.choice;
    if (mark === null) return items ? "" : "Choose the items that apply, or 0 if none does.";
    const fits = mark >= 0 && mark <= this.rubric.most;
    return fits ? "" : `A mark is a number from 0 to ${points(this.rubric.most)}.`;
  }

  score({ items, mark }) {
    if (mark !== null || !items) return mark;
    const chosen = this.rubric.items.filter((item) => items.includes(item.id));
    const sum = chosen.reduce((total, item) => total + item.points, this.rubric.start);
    return Math.min(Math.max(sum, 0), this.rubric.most);
  }

  setRubric(rubric) {
    if (JSON.stringify(rubric) === JSON.stringify(this.rubric)) return;
    this.rubric = rubric;
    $("#items").replaceChildren(...rubric.items.map((item, place) => this.#row(item, place)));
    $("#none-points").textContent = points(rubric.start);
    $("#guidance").innerHTML = rubric.guidance;
    this.#draw();
  }

  toggle(place) {
    const id = this.rubric.items[place]?.id;
    if (id === undefined) return;
    const others = (this.#items ?? []).filter((other) => other !== id);
    const items = this.#items?.includes(id) ? others : [...others, id];
    this.#choose(items.length ? items : null);
  }

  toggleNone() {
    // With no items yet, a typed 0 stays 0 whichever way the rubric later counts.
    if (!this.rubric.items.length) this.#choose(null, 0);
    else this.#choose(this.#items?.length === 0 ? null : []);
  }

  chooseFullMarks() {
    const { items, start, most } = this.rubric;
    const earned = items.filter((item) => !start && item.points > 0).map((item) => item.id);
    this.#choose(earned, this.score({ items: earned, mark: null }) < most - 1e-6 ? most : "");
  }

  /** Let the marker pick an earlier comment, and add it to this one. */
  async reuse() {
    $("#reuse-dialog input").value = "";
    this.#listComments();
    if (!(await prompt($("#reuse-dialog")))) return;
    const texts = [$("#comment").value.trim(), $("#reuse-dialog").returnValue];
    $("#comment").value = texts.filter(Boolean).join("\n");
    this.#edited();
  }

  #listComments() {
    const words = $("#reuse-dialog input").value.toLowerCase().split(/\s+/);
    const found = this.comments.filter((text) => words.every((w) => text.toLowerCase().includes(w)));
    const buttons = found.map((text) => element("button", { value: text }, text));
    const none = element("p", { className: "soft" }, "There is no such comment yet.");
    $("#comments").replaceChildren(...(found.length ? buttons : [none]));
  }

  #row(item, place) {
    const row = $("#item-row").content.cloneNode(true);
    if (place < 9) $("kbd", row).textContent = place + 1;
    $(".worth", row).textContent = (item.points > 0 ? "+" : "") + points(item.points);
    $(".worth", row).classList.toggle("costs", item.points < 0);
    $(".note", row).innerHTML = item.html;
    $("input", row).addEventListener("change", () => this.toggle(place));
    $("button", row).ariaLabel = `Edit item ${place + 1}`;
    $("button", row).addEventListener("click", () => this.edit(item));
    return row;
  }

  #choose(items, mark = "") {
    this.#items = items;
    $("#mark").value = mark; // An old typed mark would hide what the items now say.
    this.#edited();
  }

  #edited() {
    this.#draw();
    this.changed();
  }

  #draw() {
    $$("#items input").forEach((box, place) => {
      box.checked = Boolean(this.#items?.includes(this.rubric.items[place].id));
    });
    for (const field of $$("#choice input, #comment")) field.disabled = !this.enabled;
    $("#none").checked = this.#items?.length === 0;
    const score = this.score(this.choice);
    $("#score").textContent = Number.isFinite(score) ? points(score) : "–";
  }
}

function moveAmongComments(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = $$("#reuse-dialog input, #comments button");
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}
