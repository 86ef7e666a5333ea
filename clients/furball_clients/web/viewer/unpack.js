/**
 * An exported page's only script. It unpacks the viewer's modules and the replay, and starts them.
 * A module comes after those it imports, as pieces: its text, and the place of each import in the list.
 */
const packed = Uint8Array.from(atob(document.getElementById("packed")?.textContent ?? ""), (byte) =>
  byte.charCodeAt(0),
);
const unpacking = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
/** @type {{modules: (string | number)[][], replay: string}} */
const { modules, replay } = await new Response(unpacking).json();

/** @type {string[]} */
const urls = [];
for (const pieces of modules) {
  const source = pieces.map((piece) => (typeof piece === "number" ? urls[piece] : piece));
  urls.push(URL.createObjectURL(new Blob(source, { type: "text/javascript" })));
}
const { start } = await import(urls[urls.length - 1]);
start(document.getElementById("screen"), replay);

export {};
