import { findQuotedTokens } from "./quotations.ts";
import { bisect, type TokenRange, type Span } from "./span.ts";
import type { Tokens } from "./wire.ts";

/** Longer sentences are split into lines, so that a document without sentence boundaries renders quickly. */
const MAX_LINE_TOKENS = 200;

const foldText = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export class Text {
  readonly words: readonly string[];
  readonly sentences: TokenRange[];
  /** The units of rendering: a sentence, or a part of a very long one. */
  readonly lines: TokenRange[] = [];
  readonly paragraphStarts: Set<number>;
  readonly #noSpaceAfter: Set<number>;
  readonly #lineByToken: Int32Array;
  #quoted?: Uint8Array;
  #searchIndex?: { text: string; starts: number[] };

  constructor({
    words,
    sentence_starts = [],
    paragraph_starts = [],
    glued = [],
  }: Pick<Tokens, "words"> & Partial<Tokens>) {
    this.words = words;
    this.paragraphStarts = new Set(paragraph_starts);
    this.#noSpaceAfter = new Set(glued);
    const boundaries = [...new Set([0, ...sentence_starts, words.length])];
    this.sentences = boundaries.slice(1).map((end, index) => [boundaries[index]!, end]);
    this.#lineByToken = new Int32Array(words.length);
    for (const [start, end] of this.sentences) {
      for (let lineStart = start; lineStart < end; lineStart += MAX_LINE_TOKENS) {
        const lineEnd = Math.min(end, lineStart + MAX_LINE_TOKENS);
        this.#lineByToken.fill(this.lines.length, lineStart, lineEnd);
        this.lines.push([lineStart, lineEnd]);
      }
    }
  }

  getLineIndex(position: number): number {
    return this.#lineByToken[position] ?? this.lines.length - 1;
  }

  getSentenceIndex(position: number): number {
    return bisect(this.sentences, ([, end]) => end <= position);
  }

  isQuoted(position: number): boolean {
    return (this.#quoted ??= findQuotedTokens(this))[position] === 1;
  }

  getSpaceAfter(position: number): string {
    return this.#noSpaceAfter.has(position) ? "" : " ";
  }

  /** Returns the words of `span` with their original spacing, and an ellipsis for each gap. */
  getSpanText(span: Span): string {
    const parts = span.map(([start, end]) =>
      this.words.slice(start, end).map((word, index) => word + this.getSpaceAfter(start + index)),
    );
    return parts.map((words) => words.join("").trim()).join(" … ");
  }

  /**
   * Returns the text of `span` in about `maxLength` characters. Keeps both ends, where nested spans differ.
   */
  abbreviateSpan(span: Span, maxLength: number): string {
    const words = this.getSpanText(span).split(" ");
    const tail = words.splice(-2).join(" ");
    const head = [...words];
    while (head.length > 1 && [...head, tail].join(" ").length > maxLength) head.pop();
    return [...head, ...(head.length < words.length ? ["⋯"] : []), tail].join(" ");
  }

  /** Returns the words of `span` in lower case, as schemes list pronoun forms. */
  getForm(span: Span): string {
    if (span.length === 1 && span[0]![1] - span[0]![0] === 1)
      return this.words[span[0]![0]]?.toLowerCase() ?? "";
    return span
      .map(([start, end]) => this.words.slice(start, end).join(" "))
      .join(" ")
      .toLowerCase();
  }

  /**
   * Returns the next token boundary from `boundary`, in `direction`, at punctuation or a sentence boundary.
   */
  findClauseBoundary(boundary: number, direction: 1 | -1): number {
    const isPunctuation = (index: number) => /^\p{P}+$/u.test(this.words[index] ?? "");
    const getNextTokenIndex = (index: number) => (direction > 0 ? index : index - 1);
    let index = boundary;
    while (isPunctuation(getNextTokenIndex(index))) index += direction;
    const sentence = this.sentences[this.getSentenceIndex(getNextTokenIndex(index))];
    if (!sentence || getNextTokenIndex(index) < 0) return boundary;
    while (
      sentence[0] <= getNextTokenIndex(index) &&
      getNextTokenIndex(index) < sentence[1] &&
      !isPunctuation(getNextTokenIndex(index))
    )
      index += direction;
    return index;
  }

  /** Returns the matches of `phrase` that begin at a token, ignoring case, accents and spaces. */
  find(phrase: string): TokenRange[] {
    const foldedPhrase = foldText(phrase).replace(/\s/g, "");
    if (!foldedPhrase) return [];
    const { text, starts } = (this.#searchIndex ??= this.#buildSearchIndex());
    const matches: TokenRange[] = [];
    let tokenIndex = 0;
    for (
      let offset = text.indexOf(foldedPhrase);
      offset >= 0;
      offset = text.indexOf(foldedPhrase, offset + 1)
    ) {
      while (starts[tokenIndex]! < offset) tokenIndex++;
      if (starts[tokenIndex] !== offset) continue;
      let end = tokenIndex + 1;
      while (starts[end]! < offset + foldedPhrase.length) end++;
      if (/\s/.test(phrase.trim()) || this.#isOneWord(tokenIndex, end)) matches.push([tokenIndex, end]);
    }
    return matches;
  }

  #isOneWord(start: number, end: number): boolean {
    for (let index = start; index < end - 1; index++) {
      // Imported texts have no record of spacing, so "don't" must find "do n't".
      if (!this.#noSpaceAfter.has(index) && /^\p{L}+$/u.test(this.words[index]! + this.words[index + 1]!))
        return false;
    }
    return true;
  }

  #buildSearchIndex(): { text: string; starts: number[] } {
    const words = foldText(this.words.join("\0")).replace(/\s/g, "").split("\0");
    const starts = [0];
    for (const word of words) starts.push(starts[starts.length - 1]! + word.length);
    return { text: words.join(""), starts };
  }
}
