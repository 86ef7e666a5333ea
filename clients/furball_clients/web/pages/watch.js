/** The `#watch=`, `#replay=` and `#debrief=` routes. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Route } from "../app/routes.js" */
/** @import { Watcher } from "../net/index.js" */
import { enterMatch, watchMatch } from "../app/join.js";
import { loadViewer } from "../app/lazy-screens.js";
import { actionRow, messageScreen } from "../app/message-screens.js";
import { goToLobby, navigate, replaceAddress } from "../app/routes.js";
import { storePassword } from "../app/storage.js";
import { seatList } from "../lobby/seat-list.js";
import { fill, h } from "../ui/dom.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { toast } from "../ui/toast.js";

/**
 * Shows the seats until the match starts, and then the spectator's screen.
 * @param {RouteLifetime} visit
 * @param {string} match
 */
export async function showWatch(visit, match) {
  const { mountSpectator } = await loadViewer();
  const { watcher, password } = await watchMatch(visit, match);
  const closed = messageScreen(
    "This match was closed",
    h("p", "There is nothing more to watch."),
    actionRow(),
  );
  visit.defer(watcher.on("gone", (reason) => ["left", "closed"].includes(reason) || visit.show(closed)));
  if (!watcher.view) showWaitingForStart(visit, watcher);
  const view = await watcher.until(() => watcher.view).catch(() => undefined);
  if (!view || visit.ended) return;
  assignTeamColours(teamNames(view));
  const onReplay = () => navigate({ replay: match });
  const onDebrief = () => navigate({ debrief: match });
  const onRematch = (/** @type {string} */ sequel) => {
    if (password) storePassword(sequel, password);
    navigate({ watch: sequel });
  };
  visit.show((root) => mountSpectator(root, { watcher, onLobby: goToLobby, onReplay, onDebrief, onRematch }));
}

/**
 * @param {RouteLifetime} visit
 * @param {Watcher} watcher
 */
function showWaitingForStart(visit, watcher) {
  const seats = h("div");
  const draw = () => watcher.roster && fill(seats, seatList(watcher.roster));
  draw();
  visit.defer(watcher.on("roster", draw));
  visit.show(messageScreen("Waiting for the start", seats, actionRow()));
}

/**
 * Downloads and shows a match's replay. A match that is not over is watched instead.
 * @param {RouteLifetime} visit
 * @param {string} match
 * @param {Route} route
 */
export async function showReplay(visit, match, route) {
  // Check the password over the socket first: after an HTTP 401 the browser would show its own login box.
  const { watcher, password } = await watchMatch(visit, match);
  if (visit.ended) return;
  if (watcher.roster?.state !== "over") return navigate({ watch: match }, { replace: true });
  const { fetchDebrief, fetchReplay, mountReplay, saveReplay } = await loadViewer();
  const url = visit.client.replayUrl(match);
  const replay = await fetchReplay(url, password);
  const onDownload = () => saveReplay(url, password, `${match}.furball`).catch(toast);
  const { client } = visit;
  /** @type {(seat: string, turn: number) => Promise<void>} */
  const flyAgain = async (seat, turn) => {
    replaceAddress({ ...route, seat, turn: String(turn) }); // so that Back returns to this position
    enterMatch(visit, await client.flyAgain(match, { seat, turn, password }), { password });
  };
  const [own] = Object.entries(watcher.roster.seats).find(([, { yours }]) => yours) ?? [];
  visit.show((root) =>
    mountReplay(root, {
      replay,
      onLobby: goToLobby,
      onDownload,
      loadDebrief: (onProgress) => fetchDebrief(client.debriefUrl(match), password, onProgress),
      onFlyAgain: client.welcome.may_create ? flyAgain : undefined,
      seat: route.seat ?? own,
      turn: Number.parseInt(route.turn ?? "", 10),
      debriefFirst: !route.replay,
    }),
  );
}
