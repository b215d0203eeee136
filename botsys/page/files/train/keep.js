// Save one of a run's snapshots.

import { asAdmin } from "../admin.js";
import { card, field, fill, form, h, select } from "../dom.js";
import { remember } from "../memory.js";
import { kept } from "../snapshots.js";
import { number } from "../words.js";

export class Keeping {
  #snapshots = select([], { onchange: () => this.#choose() });
  #name = h("input", { type: "text", maxLength: 80, placeholder: "My bot" });
  #save = h("button.primary", "Save");
  #note = h("p.muted");
  #offered = "";
  #isChosen = false;
  #titles = new Map();
  element = card(
    "Keep a snapshot",
    form(
      ".row",
      () => this.#keep(),
      field("As it was after", this.#snapshots),
      field("Name", this.#name),
      this.#save,
    ),
    this.#note,
  );

  /** The choice is the latest snapshot that the judge passed, until a person makes another. */
  show({ game, run, metrics }, listing) {
    this.game = game;
    this.#titles = new Map(kept(listing).map(({ version, title }) => [version, title]));
    this.hasUnsaved =
      metrics.length > 0 && !metrics.some(({ version }) => this.#titles.has(version));
    if (this.#offered !== `${run} ${metrics.length}`) {
      this.#isChosen &&= this.#offered.startsWith(run);
      this.#offered = `${run} ${metrics.length}`;
      const passed = metrics.findLast(({ published }) => published)?.version;
      const chosen = this.#isChosen ? this.#snapshots.value : passed;
      const option = ({ version, games, published }) => {
        const label = `${number(games)} games${published ? "" : " (held back)"}`;
        return new Option(label, version, false, version === chosen);
      };
      fill(this.#snapshots, metrics.map(option).reverse());
    }
    this.#describe();
  }

  #choose() {
    this.#isChosen = true;
    this.#describe();
  }

  #describe() {
    const title = this.#titles.get(this.#snapshots.value);
    this.#save.disabled = this.#name.disabled = title !== undefined;
    this.#note.textContent = title
      ? `This one is saved already, as “${title}”. Rename or serve it under Bots.`
      : "Saving does not change ~bot. Serve the snapshot under Bots to do that.";
  }

  async #keep() {
    const body = { game: this.game, name: this.#name.value.trim() || undefined };
    await asAdmin("PUT", `snapshots/${this.#snapshots.value}`, body);
    remember("game", this.game);
    location.hash = "#/bots";
  }
}
