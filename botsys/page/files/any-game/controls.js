// A control for each kind of decision. Each calls `act` with the action that the server takes.

import { checkbox, field, fill, form, h, numberInput, select } from "../dom.js";
import { capital } from "../words.js";

const MOST_BUTTONS = 24;
const NONE = "";

export class Controls {
  element = h("div.decision");
  #wantsFocus = false;

  offer(decision, act) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#wantsFocus = decision ? this.#wantsFocus : hadFocus;
    // The room stays, so that the page does not jump between turns.
    this.element.style.minHeight = decision ? "" : `${this.element.offsetHeight}px`;
    if (!decision) return fill(this.element);
    const question = h("h2", decision.text || capital(decision.name));
    fill(this.element, question, KINDS[decision.kind](decision, act));
    if (this.#wantsFocus) this.element.querySelector("button, input, select").focus();
  }
}

const confirmation = () => h("button.primary", "Confirm");

const labelled = (candidates) => candidates.map(({ label }, index) => [label, index]);

/** `options` are [label, action] pairs. */
function oneOf(options, act) {
  if (options.length <= MOST_BUTTONS) {
    const option = ([label, action]) => h("button", { onclick: () => act(action) }, label);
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

function subset({ candidates, fewest, most }, act) {
  most = Math.min(most ?? Infinity, candidates.length);
  const boxes = candidates.map(({ label }) => checkbox(label, { onchange: check }));
  const picked = () => [...boxes.keys()].filter((index) => boxes[index].control.checked);
  const done = confirmation();
  function check() {
    done.disabled = picked().length < fewest || picked().length > most;
  }
  check();
  const limits = h("small", `Pick ${fewest === most ? most : `${fewest} to ${most}`}.`);
  return form(".stack", () => act(picked()), h("div.picks", boxes), h("div.row", done, limits));
}

function assignment({ items, slots, capacity, may_skip }, act) {
  const options = slots.map(({ label }, index) => [index, label]);
  if (may_skip) options.unshift([NONE, "Leave out"]);
  const firstFit = (item) => (may_skip ? NONE : Math.floor(item / capacity));
  const lists = items.map((_, item) => select(options, { value: firstFit(item), onchange: check }));
  const places = () => lists.map(({ value }) => (value === NONE ? null : Number(value)));
  const [done, fault] = [confirmation(), h("small")];
  function check() {
    const full = slots.find((_, slot) => places().filter((at) => at === slot).length > capacity);
    done.disabled = Boolean(full);
    fault.textContent = full ? `${full.label} has room for only ${capacity}.` : "";
  }
  const fields = h(
    "div.fields",
    items.map(({ label }, item) => field(label, lists[item])),
  );
  return form(".stack", () => act(places()), fields, h("div.row", done, fault));
}

const KINDS = {
  "yes-no": (_, act) => oneOf(Object.entries({ No: false, Yes: true }), act),
  "multiple-choice": ({ options }, act) =>
    oneOf(
      options.map((each) => [each, each]),
      act,
    ),
  candidate: ({ candidates, may_pass }, act) =>
    oneOf([...labelled(candidates), ...(may_pass ? [["Pass", null]] : [])], act),
  integer,
  subset,
  assignment,
};
