/** Where an invite link lands: who is in the match, a name to give, and a seat to take. */
/** @import { Visit } from "../shell/visit.js" */
import { board } from "../shell/boarding.js";
import { notice, waysOn } from "../shell/notices.js";
import { lookIn } from "../shell/watching.js";
import { fill, h } from "../ui/dom.js";
import { form, redraw } from "../ui/forms.js";
import { link } from "./entries.js";
import { nameStep } from "./identity.js";
import { seatList } from "./seats.js";
import { scenarioName } from "./words.js";

/** @type {Record<string, string>} */
const GREETINGS = {
  waiting: "You are invited to fly. You can change seats before the start.",
  playing: "This match has started.",
  over: "This match is over.",
};

/**
 * @param {Visit} visit
 * @param {string} match
 */
export async function showInvitation(visit, match) {
  const { watcher, password } = await lookIn(visit, match);
  const [greeting, seats, ways] = [h("p"), h("div"), h("div")];
  const name = nameStep(visit);
  const naming = h("div", name.field);
  const join = async () => {
    // A connection that both watched and flew would give up its seat as it stopped watching.
    if (!watcher.gone) await watcher.leave();
    await name.apply();
    board(visit, await visit.client.join(match, { password }), { password, replace: true });
  };
  const draw = () => {
    const { roster } = watcher;
    if (!roster) return;
    const over = roster.state === "over";
    const joinable = roster.state === "waiting" ? !roster.rated : !over && roster.late_join;
    const free = joinable && Object.values(roster.seats).some(({ name }) => name === undefined);
    const kind = roster.state === "waiting" ? "primary" : "";
    const take = free && h("button", { class: kind, "data-key": "take" }, "Take a seat");
    naming.hidden = !free;
    fill(greeting, GREETINGS[roster.state]);
    fill(seats, seatList(roster));
    redraw(
      ways,
      waysOn(take, over ? link("Replay", { replay: match }, "primary") : link("Watch", { watch: match })),
    );
  };
  if (visit.over) return;
  draw();
  visit.defer(watcher.on("roster", draw));
  const title = scenarioName(visit.client.welcome, watcher.roster?.scenario ?? "");
  visit.show(notice(title, greeting, form(join, naming, ways), seats));
}
