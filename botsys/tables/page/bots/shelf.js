// The saved snapshots: name one, play it, serve it or roll back.

import { asAdmin, isAdmin } from "../admin.js";
import { button, card, fill, form, h, notify } from "../dom.js";
import { botSeat, startGame } from "../play/memory.js";

/** `onChange` gets the new listing. */
export function shelf({ served, previous, snapshots }, onChange) {
  const serve = (version) => async () => {
    onChange(await asAdmin("PUT", "served", { game: "bank", version }));
    notify(`~bot now plays from ${version}. Games in progress keep their own.`);
  };

  function row({ version, generation, origin, name }) {
    const title = name ?? (origin === "shipped" ? "Shipped" : `Generation ${generation}`);
    const pill = version === served && h("span.pill", "Served as ~bot");
    const about = h("div.about", h("b", title), pill, h("small", version));
    const rename = async ({ label }) =>
      onChange(await asAdmin("PUT", `snapshots/${version}`, { game: "bank", name: label.value }));
    const edit = () => {
      const input = h("input", { type: "text", name: "label", ariaLabel: "Name", maxLength: 80 });
      input.value = name ?? "";
      fill(about, form(".row", rename, input, h("button", "Save")));
      input.select();
    };
    const actions = h(
      "div.row",
      isAdmin() && version !== served && button("", "Serve", serve(version)),
      isAdmin() && button("", "Rename", edit),
      button(".primary", "Play", () => startGame([botSeat(`bot@${version}`, title)])),
    );
    return h("li", about, actions);
  }

  const kept = snapshots.filter(({ origin }) => origin !== "run");
  return card(
    ["Snapshots", isAdmin() && previous && button(".link", "Roll back", serve(previous))],
    h("ul.shelf", kept.map(row)),
    h("p.muted", h("a", { href: "#/train" }, "Train a bot"), " and save it to add another."),
  );
}

export function namedBots(bots) {
  const row = ({ name, about }) => {
    const play = button("", "Play", () => startGame([{ bot: name }]));
    play.ariaLabel = `Play ${name}`;
    return h("li", h("div.about", h("b", name), h("small", about)), play);
  };
  return card("Named bots", h("ul.shelf.named", bots.map(row)));
}
