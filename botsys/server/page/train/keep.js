// Save one of a run's snapshots.

import { asAdmin } from "../admin.js";
import { card, field, fill, form, h, notify, select } from "../dom.js";
import { remember } from "../memory.js";
import { kept } from "../snapshots.js";
import { number } from "../words.js";

/** What a person chose and typed. It outlasts a visit to another view. */
const draft = { version: null, name: "" };

export class Keeping {
  #snapshots = select([], { onchange: () => this.#choose() });
  #name = h("input", {
    type: "text",
    maxLength: 80,
    placeholder: "My bot",
    value: draft.name,
    oninput: ({ target }) => (draft.name = target.value),
  });
  #save = h("button.primary", "Save");
  #note = h("p.muted");
  #offered = "";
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
  show({ game, metrics }, listing) {
    this.game = game;
    this.#titles = new Map(kept(listing).map(({ version, title }) => [version, title]));
    this.hasUnsaved =
      metrics.length > 0 && !metrics.some(({ version }) => this.#titles.has(version));
    // A long run removes most of its older snapshots.
    const listed = new Set(listing.snapshots.map(({ version }) => version));
    const left = metrics.filter(({ version }) => listed.has(version));
    const versions = left.map(({ version }) => version);
    if (this.#offered !== versions.join()) {
      this.#offered = versions.join();
      const passed = left.findLast(({ published }) => published)?.version;
      const chosen = versions.includes(draft.version) ? draft.version : passed;
      const option = ({ version, games, published }) => {
        const label = `${number(games)} games${published ? "" : " (held back)"}`;
        return new Option(label, version, false, version === chosen);
      };
      fill(this.#snapshots, left.map(option).reverse());
    }
    this.#describe();
  }

  #choose() {
    draft.version = this.#snapshots.value;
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
    const version = this.#snapshots.value;
    const { snapshots } = await asAdmin("PUT", `snapshots/${version}`, body);
    notify(`Saved “${snapshots.find((each) => each.version === version).title}”.`);
    draft.name = "";
    remember("game", this.game);
    remember("saved", version);
    location.hash = "#/bots";
  }
}
