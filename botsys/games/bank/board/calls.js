// Roll or bank, and what each would mean.

import { TwoButtons } from "../../dice-game/felt.js";
import { h } from "../../dom.js";
import { recall } from "../../memory.js";
import { lead, number } from "../../words.js";
import { leadOf, nextIsSafe, WHY_WAIT } from "./story.js";

export class Controls {
  #note = h("p.why-wait", { hidden: true }, h("b", "Why wait? "), WHY_WAIT);

  constructor(table, me, signal) {
    Object.assign(this, { table, me, buttons: new TwoButtons(["roll", "bank"], signal) });
    this.element = h("div", this.buttons.element, this.#note);
  }

  offer(decision, act) {
    if (!decision) return this.buttons.draw([["Roll"], ["Bank"]]);
    const { state } = this.table;
    const isLevel = state.players.length === 2 && leadOf(state, this.me) === 0;
    this.#note.hidden = !isLevel || state.round === 1;
    const isSafe = nextIsSafe(this.table, state);
    if (isSafe && recall("rollSafe", true)) return act("roll");
    const after = `to be ${lead(leadOf(state, this.me) + state.pot)}`;
    const roll = ["Roll", isSafe ? "no risk" : "1 in 6 to bust"];
    this.buttons.draw([roll, [`Bank ${number(state.pot)}`, after]], act);
  }
}
