/** The screen that an invite link opens: who is in the match, and a form to take a seat. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
import { enterMatch, watchMatch } from "../app/join.js";
import { actionRow, messageScreen } from "../app/message-screens.js";
import { fill, h } from "../ui/dom.js";
import { form, redraw } from "../ui/forms.js";
import { nameField } from "./identity.js";
import { routeLink } from "./list-helpers.js";
import { scenarioName } from "./match-text.js";
import { seatList } from "./seat-list.js";

/** @type {Record<string, string>} */
const GREETINGS = {
  waiting: "You are invited to fly. You can change seats before the start.",
  playing: "This match has started.",
  over: "This match is over.",
};

/**
 * @param {RouteLifetime} visit
 * @param {string} match
 */
export async function showInvitation(visit, match) {
  const { watcher, password } = await watchMatch(visit, match);
  const [greeting, seats, actions] = [h("p"), h("div"), h("div")];
  const name = nameField(visit);
  const nameRow = h("div", name.field);
  const join = async () => {
    // Stop watching first: a watcher's `leave` also gives up the connection's seats in the match.
    if (!watcher.gone) await watcher.leave();
    await name.apply();
    enterMatch(visit, await visit.client.join(match, { password, rejoin: true }), {
      password,
      replace: true,
    });
  };
  const draw = () => {
    const { roster } = watcher;
    if (!roster) return;
    const over = roster.state === "over";
    const joinable = roster.state === "waiting" ? !roster.rated : !over && roster.late_join;
    const empty = Object.values(roster.seats).filter(({ name }) => name === undefined);
    const free = empty.some(({ reserved, yours }) => (reserved ? yours && !over : joinable));
    const kind = roster.state === "waiting" ? "primary" : "";
    const take = free && h("button", { class: kind, "data-key": "take" }, "Take a seat");
    nameRow.hidden = !free;
    fill(greeting, GREETINGS[roster.state]);
    fill(seats, seatList(roster));
    redraw(
      actions,
      actionRow(
        take,
        over ? routeLink("Replay", { replay: match }, "primary") : routeLink("Watch", { watch: match }),
      ),
    );
  };
  if (visit.ended) return;
  draw();
  visit.defer(watcher.on("roster", draw));
  const title = scenarioName(visit.client.welcome, watcher.roster?.scenario ?? "");
  visit.show(messageScreen(title, greeting, form(join, nameRow, actions), seats));
}
