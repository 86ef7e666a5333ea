/** The viewer: watching a match, live or as a replay. It needs panels.css, viewer.css and debrief.css. */
export { fetchDebrief, fetchReplay, ReplayRefused, saveReplay } from "./download.js";
export { mountReplay } from "./replay-viewer.js";
export { mountSpectator } from "./spectator.js";
