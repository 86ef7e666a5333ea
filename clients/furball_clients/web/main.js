/** The page's entry point: it connects, and shows the screen that the address names. */
import { showLobby } from "./lobby/index.js";
import { banner } from "./shell/banner.js";
import { flyAlone } from "./shell/boarding.js";
import { showMatch } from "./shell/match.js";
import { failureNotice } from "./shell/notices.js";
import { currentRoute } from "./shell/routes.js";
import { warmCockpit } from "./shell/screens.js";
import { Session } from "./shell/session.js";
import { Visit } from "./shell/visit.js";
import { showReplay, showWatch } from "./shell/watching.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const session = new Session();
/** @type {Visit | undefined} */
let current;

async function arrive() {
  current?.end();
  const visit = new Visit(root, session);
  current = visit;
  try {
    await session.opened();
    if (!visit.over) await follow(visit);
  } catch (error) {
    visit.show(failureNotice(error));
  }
}

/** @param {Visit} visit */
function follow(visit) {
  const route = currentRoute();
  if (route.watch) return showWatch(visit, route.watch);
  if (route.replay) return showReplay(visit, route.replay);
  warmCockpit();
  if (route.match) return showMatch(visit, route.match, route);
  if (route.fly) return flyAlone(visit, { ...route, scenario: route.fly }, { replace: true });
  return showLobby(visit);
}

document.body.append(banner(session));
session.on("closed", (error) => {
  current?.show(failureNotice(error));
  current?.freeze();
});
addEventListener("hashchange", arrive);
addEventListener("online", () => session.retryNow());
document.addEventListener("visibilitychange", () => session.retryNow());
arrive();
