/** The panels that the cockpit and the viewer share. They need style/panels.css. */
export { Chat } from "./chat.js";
export { LogFiller } from "./log-filler.js";
export { RecordSheet } from "./record-sheet.js";
export { resultCard } from "./result-card.js";
export { namesOf, Scoreboard } from "./scoreboard.js";
export { TurnLog } from "./turn-log.js";
