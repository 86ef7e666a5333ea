/**
 * The only script of an exported replay page. It unpacks the viewer's modules and the replay, and starts the
 * viewer. Each module is listed after those that it imports, as pieces of text, with each import's path
 * replaced by that module's index.
 */
const packed = Uint8Array.from(atob(document.getElementById("packed")?.textContent ?? ""), (byte) =>
  byte.charCodeAt(0),
);
const unpacking = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
/** @type {{modules: (string | number)[][], replay: string, debrief: object | null}} */
const { modules, replay, debrief } = await new Response(unpacking).json();

/** @type {string[]} */
const urls = [];
for (const pieces of modules) {
  const source = pieces.map((piece) => (typeof piece === "number" ? urls[piece] : piece));
  urls.push(URL.createObjectURL(new Blob(source, { type: "text/javascript" })));
}
const { showExportedReplay } = await import(urls[urls.length - 1]);
showExportedReplay(document.getElementById("screen"), replay, debrief);

export {};
