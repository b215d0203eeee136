// The saved snapshots: name one, play it, serve it or roll back, download or remove it.

import { asAdmin, isAdmin } from "../admin.js";
import { about as ofGame } from "../api.js";
import { button, card, fill, form, h, notify, saveFile } from "../dom.js";
import { botSeat, filledWith, startGame } from "../play/sitting.js";
import { fileStem, kept } from "../snapshots.js";

/** `onChange` gets the new listing. */
export function shelf(game, listing, onChange) {
  const { served, previous } = listing;
  const snapshots = kept(listing);
  const serve =
    ({ version, title }) =>
    async () => {
      onChange(await asAdmin("PUT", "served", { game: game.name, version }));
      notify(`~bot now plays from “${title}”. Games in progress keep their own.`);
    };

  function row(snapshot) {
    const { version, name, title, stays_because } = snapshot;
    const path = `snapshots/${version}`;
    const pill = version === served && h("span.pill", "Served as ~bot");
    const stays = isAdmin() && stays_because && h("small", `Cannot be removed: ${stays_because}.`);
    const about = h("div.about", h("b", title), pill, h("small", version), stays);
    const rename = async ({ label }) =>
      onChange(await asAdmin("PUT", path, { game: game.name, name: label.value }));
    const edit = () => {
      const input = h("input", { type: "text", name: "label", ariaLabel: "Name", maxLength: 80 });
      input.value = name ?? "";
      fill(about, form(".row", rename, input, h("button", "Save")));
      input.select();
    };
    const file = `${fileStem(game.name, title)}.zip`;
    const download = async () => saveFile(file, await asAdmin("GET", `${path}?${ofGame(game)}`));
    const remove = async () =>
      confirm(`Remove “${title}” for good?`) &&
      onChange(await asAdmin("DELETE", `${path}?${ofGame(game)}`));
    const play = () => startGame(game, filledWith(game, botSeat(`bot@${version}`, title)));
    const actions = h(
      "div.row",
      game.players.at(-1) > 1 && button(".primary", "Play", play),
      isAdmin() && [
        version !== served && button("", "Serve", serve(snapshot)),
        button("", "Rename", edit),
        button("", "Download", download),
        !stays_because && button(".danger", "Remove", remove),
      ],
    );
    return h("li", about, actions);
  }

  const before = isAdmin() && snapshots.find(({ version }) => version === previous);
  const more = snapshots.length ? "another" : "the first";
  return card(
    "Snapshots",
    before && h("p", button(".link", `Roll back to “${before.title}”`, serve(before))),
    h("ul.shelf", snapshots.map(row)),
    h("p.muted", h("a", { href: "#/train" }, "Train a bot"), ` and save it to add ${more}.`),
  );
}
