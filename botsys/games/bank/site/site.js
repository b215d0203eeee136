// BANK as a static page: the served page's Play view, with Train and Bots views of its own.
//
// Paths that lead up from the game's folder lead into the page's, as a board's do. `bot.mjs` and
// `facts.json` are made by export/site.py.

import { route } from "../../router.js";
import { botsView } from "./bots.js";
import { trainView } from "./train.js";

route({ trainView, botsView });
