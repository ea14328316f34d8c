/** Repeats corpus/pipeline/quotes.py. Both sides run tests/cases/quotations.json. */
import type { Text } from "./text.ts";

const DOUBLE_MARKS = new Set(['"', "“", "”", "„", "«", "»", "``", "''", "&quot;"]);
const SINGLE_MARKS = new Set(["'", "’", "´", "‘", "‚", "‹", "›", "`", "&apos;"]);

/** Whether the mark at `index` opens a quotation, or null if its context does not say. */
function isOpeningMark(text: Text, index: number, [start, end]: readonly [number, number]): boolean | null {
  const [previous, next] = [text.words[index - 1] ?? "", text.words[index + 1] ?? ""];
  const hasNoSpaceAfter = !text.getSpaceAfter(index);
  if (!text.getSpaceAfter(index - 1) !== hasNoSpaceAfter) return hasNoSpaceAfter && /^[^.,;:?!)]/.test(next);
  if (index === end - 1 || /^[.,;?!)]$/.test(next)) return false;
  if (index === start || /^[:(]$/.test(previous)) return true;
  return /^[.?!]$/.test(previous) ? false : null;
}

/** Returns 1 for each token inside quotation marks. A quotation ends with its paragraph at the latest. */
export function findQuotedTokens(text: Text): Uint8Array {
  const quoted = new Uint8Array(text.words.length);
  let [inDouble, inSingle] = [false, false];
  for (const sentence of text.sentences) {
    if (text.paragraphStarts.has(sentence[0])) inDouble = inSingle = false;
    for (let index = sentence[0]; index < sentence[1]; index++) {
      const word = text.words[index]!;
      if (DOUBLE_MARKS.has(word)) {
        inDouble = isOpeningMark(text, index, sentence) ?? !inDouble;
        inSingle &&= inDouble;
      } else if (SINGLE_MARKS.has(word)) {
        const previous = text.words[index - 1] ?? "";
        // After "s", a mark that its context does not explain is a possessive apostrophe.
        inSingle =
          isOpeningMark(text, index, sentence) ??
          (previous.endsWith("s") ? inSingle : !inSingle && previous === ",");
      } else if (inDouble || inSingle) {
        quoted[index] = 1;
      }
    }
  }
  return quoted;
}
