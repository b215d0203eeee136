// The server's games, which of them the page shows, and what the page calls itself meanwhile.
//
// A game here is its entry in /v1/games, with the parts of any-game/board.js, and over those the
// parts that its own board exports.

import * as anyGame from "./any-game/board.js";
import { get } from "./api.js";
import { field, h, redraw, select } from "./dom.js";
import { recall, remember } from "./memory.js";
import { capital } from "./words.js";

let listed;
let shown = { title: "botsys", section: "" };

const titleOf = (name) => capital(name.replace(/^\w+:/, "").replaceAll("_", " "));

/** The named game or, without a name, the one that was last chosen. */
export async function openGame(name) {
  const { games } = (listed ??= await get("games"));
  const wanted = games.find((game) => game.name === (name ?? recall("game")));
  const entry = wanted ?? (name ? null : games[0]);
  if (!entry) {
    const cause = name
      ? `This server no longer has the game ${name}.`
      : "This server's games are played by their own engines, so there is nothing to play here.";
    throw Object.assign(new Error(cause), { status: 404 });
  }
  const address = entry.board && new URL(entry.board, document.baseURI);
  const own = address ? await import(address) : {};
  if (own.stylesheet) await addStyles(new URL(own.stylesheet, address).href);
  const game = { ...anyGame, title: titleOf(entry.name), ...own, ...entry };
  remember("game", game.name);
  document.querySelector(".brand span").textContent = shown.title = game.title;
  showTitle();
  return game;
}

function addStyles(href) {
  if ([...document.styleSheets].some((sheet) => sheet.href === href)) return null;
  return new Promise((done) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })),
  );
}

/** If the server has several games, a way to change. */
export function gamePicker(game) {
  const onchange = ({ target }) => {
    remember("game", target.value);
    redraw();
  };
  const names = listed.games.map(({ name }) => [name, titleOf(name)]);
  const picker = select(names, { value: game.name, onchange });
  return names.length > 1 && h("div.game-picker", field("Game", picker));
}

export function showSection(section) {
  shown.section = section;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.textContent === section ? "page" : null;
  }
  showTitle();
}

/** A `cue` takes the section's place in the tab's title. */
export function showTitle(cue) {
  document.title = `${cue || shown.section} · ${shown.title}`;
}
