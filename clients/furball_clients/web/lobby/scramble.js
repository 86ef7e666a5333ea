/** The top of the lobby: one click to fly, and the other ways to start a match. */
/** @import { Visit } from "../shell/visit.js" */
import { board, flyAlone } from "../shell/boarding.js";
import { keepProfile, profile } from "../shell/keeping.js";
import { fill, h } from "../ui/dom.js";
import { action, field, select } from "../ui/forms.js";
import { openCreate } from "./create.js";
import { openIdentity } from "./identity.js";
import { vignette } from "./vignette.js";
import { graded, pilotOptions, scenarioOptions } from "./words.js";

const FIRST_SCENARIO = "duel";
const FIRST_OPPONENT = "pursuit"; // the server's default pilot is no first opponent
const PITCH =
  "Everyone plots a move in secret. Then all fly at once. Trade speed for a tighter turn, get on a tail, and hold the sky.";

/** @param {Visit} visit */
export function scramble(visit) {
  const words = h(
    "div",
    { class: "stack" },
    h("p", { class: "label" }, "Turn-based air combat"),
    h("h1", h("span", "Guess their move."), " ", h("span", "Get there first.")),
    h("p", { class: "pitch" }, PITCH),
    visit.client.welcome.may_create ? controls(visit) : guestsNote(visit),
  );
  return h("section", { class: "scramble" }, words, vignette());
}

/** @param {Visit} visit */
function controls(visit) {
  const { welcome } = visit.client;
  const kept = profile();
  const scenario = select(scenarioOptions(welcome), {
    value: [kept.scenario, FIRST_SCENARIO].find((id) => id && id in welcome.scenarios),
  });
  const pilot = select(pilotOptions(welcome).map(graded), {
    value: [kept.pilot, FIRST_OPPONENT].find((id) => id && welcome.pilots.includes(id)),
  });
  const briefing = h("p", { class: "muted briefing" });
  const brief = () => fill(briefing, welcome.scenarios[scenario.value].description);
  const onchange = () => {
    keepProfile({ scenario: scenario.value, pilot: pilot.value });
    brief();
  };
  brief();
  const fly = () => flyAlone(visit, { scenario: scenario.value, fill: pilot.value });
  const gather = async () => board(visit, await visit.client.quick({ scenario: scenario.value }));
  return h(
    "div",
    { class: "panel stack sortie" },
    h("div", { class: "pair wordy", onchange }, field("Scenario", scenario), field("AI pilots", pilot)),
    briefing,
    h(
      "div",
      { class: "row" },
      action("Fly now", fly, { class: "primary" }),
      h("button", { onclick: () => openCreate(visit, scenario.value) }, "Play with friends"),
      action("Play anyone", gather, {
        title: "Whoever asks in the next few seconds; AI pilots fly the rest",
      }),
    ),
  );
}

/** @param {Visit} visit */
function guestsNote(visit) {
  const enter = h(
    "button",
    { class: "primary", onclick: () => openIdentity(visit) },
    "Enter an access token",
  );
  const note =
    "Join or watch any match below. To start your own, ask whoever runs this server for an access token.";
  return h("div", { class: "panel stack sortie" }, h("p", note), h("div", { class: "row" }, enter));
}
