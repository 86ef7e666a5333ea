/** The panels that the cockpit, the spectator and the replay share. They need style/panels.css. */
export { Chat } from "./chat.js";
export { RecordSheet } from "./record-sheet.js";
export { resultCard } from "./result-card.js";
export { RollLog } from "./roll-log.js";
export { namesOf, Scoreboard } from "./scoreboard.js";
