/** Draws the lines, circles and text of pilots' sketches. */
/** @import { Drawing } from "../canvas.js" */
/** @import { Place } from "../geometry.js" */
/** @import { Box } from "../label-layout.js" */
import { circle, drawText, FLAME, GREEN, IVORY, line, stroke } from "../canvas.js";

const COLOURS = {
  white: IVORY,
  red: "#ff5c6c",
  orange: FLAME,
  yellow: "#ffe45c",
  green: GREEN,
  blue: "#5cb8ff",
  purple: "#c792ff",
};
const TEXT_PX = 12;

/**
 * @typedef {{type: "line", points: number[][]}} Line
 * @typedef {{type: "circle", radius_m: number} & Place} Circle
 * @typedef {{type: "text", text: string} & Place} Text
 * @typedef {(Line | Circle | Text) & {colour?: keyof typeof COLOURS}} Shape
 */

/** @param {Shape} shape */
const colourOf = ({ colour = "white" }) => COLOURS[colour];

/**
 * Draws the lines and the circles.
 * @param {Drawing} drawing
 */
export function drawSketchedOutlines({ ctx, camera, sketched = [] }) {
  for (const shape of sketched) {
    if (shape.type === "text") continue;
    if (shape.type === "circle") {
      circle(ctx, camera.toPixel(shape), shape.radius_m * camera.scale);
    } else {
      const pixels = shape.points.map(([x_m, y_m]) => camera.toPixel({ x_m, y_m }));
      line(ctx, pixels);
    }
    stroke(ctx, colourOf(shape), 1.5);
  }
}

/**
 * Draws the text. Returns its boxes, which the units' labels keep clear of.
 * @param {Drawing} drawing @returns {Box[]}
 */
export function drawSketchedText({ ctx, camera, sketched = [] }) {
  return sketched.flatMap((shape) => {
    if (shape.type !== "text") return [];
    const at = camera.toPixel(shape);
    drawText(ctx, shape.text, at, colourOf(shape), { size: TEXT_PX });
    const { width } = ctx.measureText(shape.text);
    return [{ x: at.x - width / 2, y: at.y - TEXT_PX / 2, width, height: TEXT_PX }];
  });
}
