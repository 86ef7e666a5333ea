/** The top of the lobby: the tagline, the buttons that start a match, and a picture. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
import { enterQueue, startSoloMatch } from "../app/join.js";
import { profile, storeProfile } from "../app/storage.js";
import { fill, h, svg } from "../ui/dom.js";
import { asyncButton, field, select } from "../ui/forms.js";
import { openCreateDialog } from "./create-dialog.js";
import { openIdentityDialog } from "./identity.js";
import { pilotOptions, scenarioOptions, wingmanOptions } from "./match-text.js";

const FIRST_SCENARIO = "duel";
const TAGLINE =
  "Everyone plots a move in secret. Then all fly at once. Trade speed for a tighter turn, get on a tail, and hold the sky.";

const FIGHTER =
  "M0-17l2.6 4v7l15.4 3.5v4.5l-15.6 1.5-.9 8.5 5.5 2v3h-14v-3l5.5-2-.9-8.5-15.6-1.5v-4.5l15.4-3.5v-7z";
const RINGS_PX = [62, 124, 186];
const BEARINGS = 72;

/** @param {RouteLifetime} visit */
export function quickPlay(visit) {
  const content = h(
    "div",
    { class: "stack" },
    h("p", { class: "label" }, "Turn-based air combat"),
    h("h1", h("span", "Guess their move."), " ", h("span", "Get there first.")),
    h("p", { class: "tagline" }, TAGLINE),
    visit.client.welcome.may_create ? controls(visit) : guestsNote(visit),
  );
  return h("section", { class: "quick-play" }, content, heroImage());
}

/**
 * Builds the scenario and pilot menus, and the three ways to start a match.
 * @param {RouteLifetime} visit
 */
function controls(visit) {
  const { welcome } = visit.client;
  const saved = profile();
  const scenario = select(scenarioOptions(welcome), {
    value: [saved.scenario, FIRST_SCENARIO].find((id) => id && id in welcome.scenarios),
  });
  const pilot = select(pilotOptions(welcome), {
    value: welcome.pilots.find((id) => id === saved.pilot), // or else the first, which is the easiest
  });
  const wingman = select(wingmanOptions(welcome), {
    value: [saved.wingman, welcome.default_wingman, welcome.default_pilot].find(
      (id) => id && welcome.pilots.includes(id),
    ),
    onchange: () => storeProfile({ wingman: wingman.value }),
  });
  const wingmanField = field("Your wingmen", wingman);
  const description = h("p", { class: "muted description" });
  const describe = () => {
    const chosen = welcome.scenarios[scenario.value];
    fill(description, chosen.description);
    wingmanField.hidden = Object.values(chosen.teams).every((seats) => seats.length < 2);
  };
  const onchange = () => {
    storeProfile({ scenario: scenario.value, pilot: pilot.value });
    describe();
  };
  describe();
  const choices = () => ({ scenario: scenario.value, fill: pilot.value, wingman: wingman.value });
  const fly = () => startSoloMatch(visit, choices());
  const playAnyone = () => enterQueue(visit, visit.client.quick(choices()));
  return h(
    "div",
    { class: "panel stack quick-play-form" },
    h("div", { class: "pair wide-first", onchange }, field("Scenario", scenario), field("AI enemies", pilot)),
    wingmanField,
    description,
    h(
      "div",
      { class: "row" },
      asyncButton("Fly now", fly, { class: "primary" }),
      h("button", { onclick: () => openCreateDialog(visit, scenario.value) }, "Play with friends"),
      asyncButton("Play anyone", playAnyone, {
        title: "Whoever asks in the next few seconds; AI pilots fly the rest",
      }),
    ),
  );
}

/**
 * Builds what a guest sees instead of the controls, on a server where creating a match needs a token.
 * @param {RouteLifetime} visit
 */
function guestsNote(visit) {
  const enter = h(
    "button",
    { class: "primary", onclick: () => openIdentityDialog(visit) },
    "Enter an access token",
  );
  const note =
    "Join or watch any match below. To start your own, ask whoever runs this server for an access token.";
  return h("div", { class: "panel stack quick-play-form" }, h("p", note), h("div", { class: "row" }, enter));
}

/** Draws one fighter turning inside another, as the plot would show it. */
function heroImage() {
  return svg(
    "svg",
    { class: "hero-image", viewBox: "-210 -210 420 420", "aria-hidden": "true" },
    RINGS_PX.map((r) => svg("circle", { class: "ring", r })),
    svg("path", { class: "ring", d: "M-186 0H186M0-186V186" }),
    Array.from({ length: BEARINGS }, (_, place) =>
      svg("path", {
        class: "bearing",
        d: `M0-186v${place % 6 ? -5 : -14}`,
        transform: `rotate(${(place * 360) / BEARINGS})`,
      }),
    ),
    svg("circle", { class: "held", r: RINGS_PX[0] }),
    svg("path", {
      class: "trail team-1",
      pathLength: 1,
      d: "M40 168C-90 160-165 70-130-40C-105-112-10-142 62-112",
    }),
    svg("path", { class: "trail team-0", pathLength: 1, d: "M150 92C70 130-50 120-72 40C-82 0-66-28-40-48" }),
    svg("path", { class: "cone", d: "M-28-57L84-160A150 150 0 0 1 112-112z" }),
    svg("path", { class: "tracer", d: "M-20-61L64-108" }),
    svg("path", { class: "plan", d: "M-20-58C30-78 88-70 112-26" }),
    svg("circle", { class: "goal", cx: 114, cy: -21, r: 6 }),
    svg("path", {
      class: "counter team-1",
      d: FIGHTER,
      transform: "translate(78 -104) rotate(116) scale(1.15)",
    }),
    svg("path", {
      class: "counter team-0",
      d: FIGHTER,
      transform: "translate(-34 -52) rotate(58) scale(1.15)",
    }),
  );
}
