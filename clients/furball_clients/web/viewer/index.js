/** The viewer: watching a match, live or as a replay. It needs style/panels.css and style/viewer.css. */
export { fetchReplay, ReplayRefused, saveReplay } from "./download.js";
export { mountReplay } from "./replay-viewer.js";
export { mountSpectator } from "./spectator.js";
