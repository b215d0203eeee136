// The page as a server serves it.

import { unlockByLink } from "./admin.js";
import { botsView } from "./bots/view.js";
import { route } from "./router.js";
import { trainView } from "./train/view.js";

await unlockByLink();
route({ trainView, botsView });
