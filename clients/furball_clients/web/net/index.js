/** Furball's network client, for browsers and Node. */
export { Client, connect, newToken } from "./client.js";
export { ConnectionLost, Gone, Refusal } from "./errors.js";
export { applyPatch } from "./patch.js";
export { Seat } from "./seat.js";
export { Watcher } from "./watcher.js";
