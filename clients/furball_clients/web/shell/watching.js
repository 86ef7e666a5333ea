/** The addresses of a match to watch, and of a replay. */
/** @import { Watcher } from "../net/index.js" */
/** @import { Visit } from "./visit.js" */
import { seatList } from "../lobby/seats.js";
import { fill, h } from "../ui/dom.js";
import { paintTeams, teamNames } from "../ui/teams.js";
import { notice, waysOn, withPassword } from "./notices.js";
import { go, toLobby } from "./routes.js";
import { loadViewer } from "./screens.js";

/**
 * Follow a match for the rest of the visit.
 * @param {Visit} visit
 * @param {string} match
 */
export function lookIn(visit, match) {
  return withPassword(visit, match, async (password) => {
    const watcher = await visit.client.watch(match, { password });
    visit.defer(() => void (watcher.gone || watcher.leave().catch(() => {})));
    return { watcher, password };
  });
}

/**
 * @param {Visit} visit
 * @param {string} match
 */
export async function showWatch(visit, match) {
  const { mountSpectator } = await loadViewer();
  const { watcher } = await lookIn(visit, match);
  const closed = notice("This match was closed", h("p", "There is nothing more to watch."), waysOn());
  visit.defer(watcher.on("gone", (reason) => ["left", "closed"].includes(reason) || visit.show(closed)));
  if (!watcher.view) showGathering(visit, watcher);
  const view = await watcher.until(() => watcher.view).catch(() => undefined);
  if (!view || visit.over) return;
  paintTeams(teamNames(view));
  const onReplay = () => go({ replay: match });
  visit.show((root) => mountSpectator(root, { watcher, onLobby: toLobby, onReplay }));
}

/**
 * @param {Visit} visit
 * @param {Watcher} watcher
 */
function showGathering(visit, watcher) {
  const seats = h("div");
  const draw = () => watcher.roster && fill(seats, seatList(watcher.roster));
  draw();
  visit.defer(watcher.on("roster", draw));
  visit.show(notice("Waiting for the start", seats, waysOn()));
}

/**
 * @param {Visit} visit
 * @param {string} match
 */
export async function showReplay(visit, match) {
  // Over the socket first: refused over HTTP, a browser would put up a login box of its own.
  const { watcher, password } = await lookIn(visit, match);
  if (visit.over) return;
  if (watcher.roster?.state !== "over") return go({ watch: match }, { replace: true });
  const { fetchReplay, mountReplay } = await loadViewer();
  const replay = await fetchReplay(visit.client.replayUrl(match), password);
  visit.show((root) => mountReplay(root, { replay, onLobby: toLobby }));
}
