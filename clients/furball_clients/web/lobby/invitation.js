/** The screen that an invite link opens: who is in the match, and a form to take a seat. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
import { enterMatch, watchMatch } from "../app/join.js";
import { actionRow, errorScreen, messageScreen } from "../app/message-screens.js";
import { reloadRoute } from "../app/routes.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { form, redraw } from "../ui/forms.js";
import { nameField } from "./identity.js";
import { routeLink } from "./list-helpers.js";
import { describeTerms, scenarioName } from "./match-text.js";
import { seatList } from "./seat-list.js";

/**
 * @param {RouteLifetime} visit
 * @param {string} match
 * @param {string} [problem] why the last try at a seat failed
 */
export async function showInvitation(visit, match, problem) {
  const { watcher, password } = await watchMatch(visit, match);
  const [terms, greeting, seats, actions] = [h("p", { class: "terms" }), h("p"), h("div"), h("div")];
  const name = nameField(visit);
  const nameRow = h("div", name.field);
  const join = async () => {
    await name.apply();
    try {
      const seat = await visit.client.join(match, { password, rejoin: true });
      enterMatch(visit, seat, { password, replace: true });
    } catch (error) {
      if (!watcher.gone) throw error;
      // A new name took a new connection, on which nothing watches the match.
      await showInvitation(visit, match, describeError(error)).catch((cause) =>
        visit.show(errorScreen(cause)),
      );
    }
  };
  const draw = () => {
    const { roster } = watcher;
    if (!roster) return;
    const over = roster.state === "over";
    const joinable = roster.state === "waiting" ? !roster.rated : !over && roster.late_join;
    const empty = Object.values(roster.seats).filter(({ name }) => name === undefined);
    const free = empty.some(({ reserved, yours }) => (reserved ? yours && !over : joinable));
    const seated = !over && Object.values(roster.seats).some(({ yours, reserved }) => yours && !reserved);
    const kind = roster.state === "waiting" ? "primary" : "";
    const take =
      (free || seated) &&
      h("button", { class: kind, "data-key": "take" }, seated ? "Fly here instead" : "Take a seat");
    nameRow.hidden = seated || !free;
    fill(terms, describeTerms(roster));
    fill(greeting, seated ? "You have taken a seat in another tab or device." : greet(roster.state, free));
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
  visit.defer(watcher.on("gone", (reason) => ["left", "closed"].includes(reason) || reloadRoute()));
  const title = scenarioName(visit.client.welcome, watcher.roster?.scenario ?? "");
  visit.show(messageScreen(title, terms, greeting, form(join, nameRow, actions, problem), seats));
}

/**
 * @param {string} state
 * @param {boolean} free whether there is a seat for this player
 */
function greet(state, free) {
  if (state === "over") return "This match is over.";
  if (state === "playing") return "This match has started.";
  return free
    ? "You are invited to fly. You can change seats before the start."
    : "No seat is free. You can watch, or wait here in case one comes free.";
}
