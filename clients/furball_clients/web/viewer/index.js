/** Watching a match, live or recorded. It needs style/panels.css and style/viewer.css. */
export { fetchReplay, ReplayRefused } from "./download.js";
export { mountReplay } from "./replay-screen.js";
export { mountSpectator } from "./spectator.js";
