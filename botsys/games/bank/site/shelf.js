// The saved agents: play one, train it further, download or remove it, or open a file.

import { button, card, h, notify, redraw, saveFile } from "../../dom.js";
import { botSeat, startGame } from "../../play/sitting.js";
import { number } from "../../words.js";
import { agentIn, listAgents, loadAgent, modelFile, removeAgent, saveAgent } from "./agents.js";

const FLEETING =
  "This browser's storage is full or blocked. Download this agent, or it is lost when the page closes.";

/** A link would do nothing where the address is that already. */
function openWith(view, id) {
  history.pushState(null, "", `#/${view}?agent=${id}`);
  redraw();
}

/** The id of the agent that the view was opened with. */
export const linkedAgent = () => new URLSearchParams(location.hash.split("?")[1]).get("agent");

/** Returns the saved agent's id. */
export function keep(agent) {
  const { id, name, lasts } = loadAgent(saveAgent(agent));
  notify(lasts ? `Saved “${name}”.` : FLEETING);
  return id;
}

export function shelf(game, onChange) {
  const { readable, unreadable } = listAgents();
  const remove = (id, title) =>
    button(".danger", "Remove", () => {
      if (!confirm(`Remove ${title} for good?`)) return;
      removeAgent(id);
      onChange();
    });

  function row(agent) {
    const { id, title, episodes, players, table, lasts } = agent;
    const facts = [episodes && `${number(episodes)} episodes`, `${table.statesLearned} states`];
    const summary = h(
      "small",
      [...facts, players && `${players} players`].filter(Boolean).join(" · "),
    );
    const play = () => startGame(game, Array((players ?? 2) - 1).fill(botSeat(`bot@${id}`, title)));
    const load = () => {
      openWith("train", id);
      notify(`Loaded “${title}”. Start training to take it further.`);
    };
    const actions = h(
      "div.row",
      button(".primary", "Play", play),
      button("", "Compare", () => openWith("bots", id)),
      button("", "Load", load),
      button("", "Download", () => saveFile(...modelFile({ ...agent, name: title }))),
      remove(id, `“${title}”`),
    );
    return h(
      "li",
      h("div.about", h("b", title), summary, !lasts && h("small.trouble", FLEETING)),
      actions,
    );
  }

  const lost = ({ id, fault }) =>
    h(
      "li",
      h("div.about", h("b", "An agent that cannot play"), h("small", fault)),
      remove(id, "it"),
    );
  const rows = [...readable.reverse().map(row), ...unreadable.map(lost)];
  const none = h(
    "p.muted",
    "None yet. ",
    h("a", { href: "#/train" }, "Train one"),
    " and save it.",
  );
  return card("Your agents", rows.length ? h("ul.shelf", rows) : none, opener(onChange));
}

function opener(onChange) {
  const input = h("input", { type: "file", hidden: true });
  input.onchange = () =>
    agentIn(input.files[0])
      .then(keep)
      .catch((error) => notify(error.message))
      .then(onChange);
  return h(
    "p",
    button(".link", "Open a downloaded agent…", () => input.click()),
    input,
  );
}
