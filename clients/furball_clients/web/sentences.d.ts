/**
 * The type of /sentences.js, which is not in this folder: the server and the exported replay page make it from
 * core/furball/data/sentences.json, the table that Python reads too. `SentenceTable` in narration.py explains it.
 */
export declare const SENTENCES: {
  events: Record<string, string>;
  hold_reasons: Record<string, string>;
  forecasts: Record<string, string>;
  commands: Record<string, string>;
  unable: Record<string, string>;
  attacks: string[];
  routine: string[];
  reasons: Record<string, string>;
  deciding_rules: Record<string, string>;
};
