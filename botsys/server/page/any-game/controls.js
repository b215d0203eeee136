// A control for each kind of decision. Each calls `act` with the action that the server takes.

import { checkbox, field, fill, form, h, numberInput, select } from "../dom.js";
import { spelling } from "../play/spelling.js";
import { capital, heading } from "../words.js";

const MOST_BUTTONS = 24;
const NONE = "";

export class Controls {
  element = h("div.decision");
  #wantsFocus = false;
  #buttons = [];

  constructor(table, me, signal, game) {
    this.spell = spelling(game, table);
  }

  offer(decision, act) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#wantsFocus = decision ? this.#wantsFocus : hadFocus;
    // The room stays, so that the page does not jump between turns.
    this.element.style.minHeight = decision ? "" : `${this.element.offsetHeight}px`;
    this.#buttons = (decision && buttonsOf(decision)) ?? [];
    if (!decision) return fill(this.element);
    const { spell } = this;
    const question = h("h2", spell(decision.text || heading(decision.name)));
    const options = this.#buttons.map(([label, action]) => [spell(label), action]);
    const control = options.length
      ? oneOf(options, act)
      : FORMS[decision.kind](decision, act, spell);
    fill(this.element, question, control);
    if (this.#wantsFocus) this.element.querySelector("button, input, select").focus();
  }

  /** Mark the button of this action, or with undefined none. */
  hint(action) {
    this.element.querySelectorAll(".options button").forEach((button, n) => {
      button.classList.toggle("hinted", this.#buttons[n][1] === action);
    });
  }
}

/** The [label, action] pairs of a decision that takes one tap, or else undefined. */
export function buttonsOf({ kind, options, candidates, may_pass }) {
  if (kind === "yes-no") return Object.entries({ No: false, Yes: true });
  if (kind === "multiple-choice") return options.map((each) => [each, each]);
  if (kind !== "candidate") return undefined;
  const labelled = candidates.map(({ label }, index) => [label, index]);
  return [...labelled, ...(may_pass ? [["Pass", null]] : [])];
}

/** What the button says for an option that the server names so. */
export function onButton({ kind }, option) {
  if (kind === "yes-no" || (kind === "candidate" && option === "pass")) return capital(option);
  return kind === "candidate" ? option.replace(/ #\d+$/, "") : option;
}

const confirmation = () => h("button.primary", "Confirm");

/** `options` are [label, action] pairs. */
function oneOf(options, act) {
  if (options.length <= MOST_BUTTONS) {
    const option = ([label, action]) => {
      const className = /^\w+[♥♦]$/.test(label) ? "red-suit" : "";
      return h("button", { className, onclick: () => act(action) }, label);
    };
    return h("div.options", options.map(option));
  }
  const list = select(
    options.map(([label], n) => [n, label]),
    { ariaLabel: "Options" },
  );
  return form(".row", () => act(options[list.value][1]), list, confirmation());
}

function integer({ low, high }, act) {
  const number = Object.assign(numberInput("number", low, low, high), { ariaLabel: "Number" });
  const slider = h("input", {
    type: "range",
    min: low,
    max: high,
    value: low,
    ariaLabel: "Slider",
  });
  slider.oninput = () => (number.value = slider.value);
  number.oninput = () => (slider.value = number.value);
  return form(".row.amount", () => act(number.valueAsNumber), slider, number, confirmation());
}

function subset({ candidates, fewest, most }, act, spell) {
  most = Math.min(most ?? Infinity, candidates.length);
  const boxes = candidates.map(({ label }) => checkbox(spell(label), { onchange: check }));
  const picked = () => [...boxes.keys()].filter((index) => boxes[index].control.checked);
  const done = confirmation();
  function check() {
    done.disabled = picked().length < fewest || picked().length > most;
  }
  check();
  const limits = h("small", `Pick ${fewest === most ? most : `${fewest} to ${most}`}.`);
  return form(".stack", () => act(picked()), h("div.picks", boxes), h("div.row", done, limits));
}

function assignment({ items, slots, capacity, may_skip }, act, spell) {
  const options = slots.map(({ label }, index) => [index, spell(label)]);
  if (may_skip) options.unshift([NONE, "Leave out"]);
  const firstFit = (item) => (may_skip ? NONE : Math.floor(item / capacity));
  const lists = items.map((_, item) => select(options, { value: firstFit(item), onchange: check }));
  const places = () => lists.map(({ value }) => (value === NONE ? null : Number(value)));
  const [done, fault] = [confirmation(), h("small")];
  function check() {
    const full = slots.find((_, slot) => places().filter((at) => at === slot).length > capacity);
    done.disabled = Boolean(full);
    fault.textContent = full ? `${spell(full.label)} has room for only ${capacity}.` : "";
  }
  const fields = h(
    "div.fields",
    items.map(({ label }, item) => field(spell(label), lists[item])),
  );
  return form(".stack", () => act(places()), fields, h("div.row", done, fault));
}

const FORMS = { integer, subset, assignment };
