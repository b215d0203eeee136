// For boards of dice games: dice over a total that grows, and two large buttons.

import { fill, h, isCalm, isKey } from "../dom.js";
import { number } from "../words.js";
import { Dice } from "./dice.js";

export const TUMBLE = 520;

export class Felt {
  #heading = h("h1");
  #risk = h("span.risk");
  #label = h("span");
  #total = h("strong");
  #message = h("p.message", { role: "status" });

  constructor(faces) {
    this.dice = new Dice(faces);
    this.element = h(
      "section.felt.throwing",
      h("div.felt-top", this.#heading, this.#risk),
      this.dice.element,
      h("p.pot", this.#label, this.#total),
      this.#message,
    );
  }

  /** `risk` is a few words on the next throw, if there is one. */
  draw({ heading, risk, isSafe, label, total }, { text = "", tone = "" }) {
    this.element.dataset.tone = tone;
    this.#heading.textContent = heading;
    this.#risk.textContent = risk || "";
    this.#risk.hidden = !risk;
    this.#risk.classList.toggle("safe", Boolean(isSafe));
    this.#label.textContent = label;
    this.#total.textContent = number(total);
    this.#message.textContent = text;
  }

  /** Draw the eye to a total that has grown. */
  swell(scale) {
    if (isCalm() || !this.element.isConnected) return;
    this.#total.animate({ scale: [scale, 1] }, { duration: 300, easing: "ease" });
  }
}

/** A button for each of two options: to go on, and to stop. Its first letter presses one too. */
export class TwoButtons {
  #act = null;

  constructor(options, signal) {
    // Not `disabled`, which would drop the keyboard's focus after every move.
    const button = (option, n) =>
      h(`button.call.${n ? "stop" : "go"}`, {
        ariaKeyShortcuts: option[0],
        onclick: () => this.#act?.(option),
      });
    this.buttons = options.map(button);
    this.element = h("div.call-buttons", this.buttons);
    const press = (event) => this.buttons.find((_, n) => isKey(event, options[n][0]))?.click();
    addEventListener("keydown", press, { signal });
  }

  /** Each face is [label, detail]. Without `act` the buttons rest. */
  draw(faces, act) {
    this.#act = act;
    faces.forEach(([label, detail], n) => {
      const button = this.buttons[n];
      const key = h("kbd", { ariaHidden: "true" }, button.ariaKeyShortcuts);
      button.ariaDisabled = String(!act);
      fill(button, h("strong", label), act && h("small", detail), key);
    });
  }
}
