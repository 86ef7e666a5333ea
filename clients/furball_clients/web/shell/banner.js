/** @import { Session } from "./session.js" */
import { fill, h } from "../ui/dom.js";

/**
 * Says so, over any screen, while the server is out of reach.
 * @param {Session} session
 */
export function banner(session) {
  const element = h("div", { class: "connection", role: "status" });
  const retry = h("button", { onclick: () => session.retryNow() }, "Try now");
  session.on("status", (status) => {
    fill(element, status === "reconnecting" && [h("span", "Connection lost. Reconnecting…"), retry]);
  });
  return element;
}
