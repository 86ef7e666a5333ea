/** The lobby's picture: one fighter turning inside another, as it would be plotted. */
import { svg } from "../ui/dom.js";

const FIGHTER =
  "M0-17l2.6 4v7l15.4 3.5v4.5l-15.6 1.5-.9 8.5 5.5 2v3h-14v-3l5.5-2-.9-8.5-15.6-1.5v-4.5l15.4-3.5v-7z";
const RINGS_PX = [62, 124, 186];
const BEARINGS = 72;

export function vignette() {
  return svg(
    "svg",
    { class: "vignette", viewBox: "-210 -210 420 420", "aria-hidden": "true" },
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
      class: "wake team-1",
      pathLength: 1,
      d: "M40 168C-90 160-165 70-130-40C-105-112-10-142 62-112",
    }),
    svg("path", { class: "wake team-0", pathLength: 1, d: "M150 92C70 130-50 120-72 40C-82 0-66-28-40-48" }),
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
