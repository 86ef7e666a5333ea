/** The page's entry point: connects to the server, and shows the screen that the URL names. */
import { startSoloMatch } from "./app/join.js";
import { preloadCockpit } from "./app/lazy-screens.js";
import { closedScreen, errorScreen } from "./app/message-screens.js";
import { PageConnection, reconnectBanner } from "./app/page-connection.js";
import { RouteLifetime } from "./app/route-lifetime.js";
import { currentRoute, reloadRoute, replaceAddress } from "./app/routes.js";
import { signInByLink } from "./app/sign-in.js";
import { showLobby } from "./lobby/index.js";
import { showMatch } from "./pages/match.js";
import { showReplay, showWatch } from "./pages/watch.js";
import { toast } from "./ui/toast.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const connection = new PageConnection();
/** @type {RouteLifetime | undefined} */
let current;

/** Ends the current visit and starts one for the new URL. */
async function onRouteChange() {
  current?.end();
  const visit = new RouteLifetime(root, connection);
  current = visit;
  const { token, guest, name, ...route } = currentRoute();
  if (token || guest) replaceAddress(route); // at once, so that they are never copied or bookmarked
  try {
    await connection.opened(Boolean(route.match));
    if (token || guest) await signInByLink(visit, { token, key: guest, name });
    if (!visit.ended) await showRoute(visit);
  } catch (error) {
    visit.show(errorScreen(error));
  }
}

/**
 * Shows the screen for the current route.
 * @param {RouteLifetime} visit
 */
function showRoute(visit) {
  const route = currentRoute();
  if (route.watch) return showWatch(visit, route.watch);
  const replayed = route.replay || route.debrief;
  if (replayed) return showReplay(visit, replayed, route);
  preloadCockpit();
  if (route.match) return showMatch(visit, route.match, route);
  if (route.fly) return startSoloMatch(visit, { ...route, scenario: route.fly }, { replace: true });
  return showLobby(visit);
}

/** Starts the visit again if another tab has signed in or out. */
function onStorageChange() {
  if (!connection.isOutdated(Boolean(currentRoute().match))) return;
  toast("You have signed in or out in another tab, so this one has too.");
  reloadRoute();
}

document.body.append(reconnectBanner(connection));
connection.on("closed", (error) => {
  current?.show(closedScreen(error));
  current?.freeze();
});
addEventListener("hashchange", onRouteChange);
addEventListener("storage", onStorageChange);
addEventListener("online", () => connection.retryNow());
document.addEventListener("visibilitychange", () => connection.retryNow());
onRouteChange();
