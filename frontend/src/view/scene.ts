/** Computes the styles of the text for the current selection, once for each render. */
import type { Editor } from "../control/editor.ts";
import type { Annotation } from "../model/annotation.ts";
import { getWarnings } from "../model/checks.ts";
import { getAntecedents, getChain } from "../model/links.ts";
import { bisect, getEnd, type TokenRange, getTokenCount, type Span, getStart } from "../model/span.ts";
import type { Markable } from "../model/wire.ts";

export interface Bracket {
  key: string;
  part: number;
  className: string;
}

/** How one token is rendered. */
export interface TokenStyle {
  className: string;
  /** The background's CSS class. With `joinsNext`, it also covers the space before the next token. */
  highlight: string;
  joinsNext: boolean;
  openingBrackets: Bracket[];
  closingBrackets: Bracket[];
  digits: number[];
}

/** Returns a string that is equal for tokens that render equally, so that unchanged lines are skipped. */
export function getSignature({
  className,
  highlight,
  joinsNext,
  openingBrackets,
  closingBrackets,
  digits,
}: TokenStyle): string {
  let signature = highlight ? `${className} ${highlight} ${joinsNext}` : className;
  for (const bracket of openingBrackets) signature += `[${bracket.key} ${bracket.part} ${bracket.className}`;
  for (const bracket of closingBrackets) signature += `]${bracket.key} ${bracket.part} ${bracket.className}`;
  return digits.length ? `${signature}#${digits.join("")}` : signature;
}

export class Scene {
  readonly annotation: Annotation;
  readonly selected: Markable | undefined;
  /** The CSS class of each highlighted token of the translation. */
  readonly translationHighlights = new Map<number, string>();
  readonly #editor: Editor;
  readonly #antecedentSpans: Span[];
  readonly #chain: Set<Markable>;
  readonly #numberedResults: { span: Span; markable?: Markable }[];
  /** The last link stays highlighted, so that the user notices a mistake. */
  readonly #previousAntecedentSpans: Span[];

  constructor(editor: Editor) {
    const { annotation, selected, search, translation } = editor;
    const getAntecedentSpans = (mention?: Markable) =>
      mention ? getAntecedents(annotation, mention).map(({ span }) => span) : [];
    this.annotation = annotation;
    this.selected = selected;
    this.#editor = editor;
    this.#antecedentSpans = getAntecedentSpans(selected);
    this.#previousAntecedentSpans = getAntecedentSpans(annotation.get(editor.lastCompletedKey));
    this.#chain = new Set(selected && getChain(annotation, selected));
    const candidates = editor.selectedRange || search ? [] : editor.candidates;
    this.#numberedResults =
      search?.kind === "antecedent"
        ? search.results
        : candidates.map((markable) => ({ markable, span: markable.span }));
    for (const position of this.#antecedentSpans.flatMap((span) => translation?.getAlignedTokens(span) ?? []))
      this.translationHighlights.set(position, "antecedent");
    for (const position of (selected && translation?.getAlignedTokens(selected.span)) ?? [])
      this.translationHighlights.set(position, "aligned");
  }

  getTokenStyles(line: number): TokenStyle[] {
    const { annotation, selected } = this;
    const { selectedRange, previewSpan, search } = this.#editor;
    const [lineStart, lineEnd] = annotation.text.lines[line]!;
    const tokens: TokenStyle[] = [];
    for (let position = lineStart; position < lineEnd; position++)
      tokens.push({
        className: "",
        highlight: "",
        joinsNext: false,
        openingBrackets: [],
        closingBrackets: [],
        digits: [],
      });
    const forEachToken = (
      span: readonly TokenRange[],
      callback: (token: TokenStyle, isLast: boolean) => void,
    ) => {
      for (const [start, end] of span) {
        for (let position = Math.max(start, lineStart); position < Math.min(end, lineEnd); position++)
          callback(tokens[position - lineStart]!, position === end - 1);
      }
    };
    const addClass = (span: Span, className: string) =>
      forEachToken(span, (token) => (token.className += ` ${className}`));
    const highlight = (span: Span, className: string) =>
      forEachToken(span, (token, isLast) => ([token.highlight, token.joinsNext] = [className, !isLast]));

    // Widest first, so that brackets nest.
    for (const markable of annotation
      .getMentionsOnLine(line)
      .toSorted((first, second) => getTokenCount(second.span) - getTokenCount(first.span))) {
      const isPronoun = annotation.rules.distinguishesPronouns && annotation.isPronoun(markable);
      if (isPronoun) addClass(markable.span, "pronoun");
      if (annotation.unfinished.has(markable)) addClass(markable.span, "todo");
      else if (isPronoun && getWarnings(annotation, markable).length) addClass(markable.span, "doubtful");
      if (markable.unsure || markable.comment)
        addClass([[getEnd(markable.span) - 1, getEnd(markable.span)]], "noted");
      if (this.#chain.size > 1 && this.#chain.has(markable)) highlight(markable.span, "chain");
      if (isPronoun && markable !== selected && getTokenCount(markable.span) === 1) continue;
      const className =
        markable === selected
          ? "handle"
          : this.#numberedResults.some((result) => result.markable === markable)
            ? "candidate"
            : "";
      markable.span.forEach(([start, end], part) => {
        const bracket = {
          key: annotation.getKey(markable),
          part,
          className: isPronoun ? `${className} slim` : className,
        };
        tokens[start - lineStart]?.openingBrackets.push(bracket);
        tokens[end - 1 - lineStart]?.closingBrackets.unshift(bracket);
      });
    }
    const widestFirst = [...this.#numberedResults.entries()].toSorted(
      ([, first], [, second]) => getTokenCount(second.span) - getTokenCount(first.span),
    );
    for (const [index, { span }] of widestFirst) tokens[getStart(span) - lineStart]?.digits.push(index + 1);
    for (const span of this.#previousAntecedentSpans) highlight(span, "previous");
    for (const span of this.#antecedentSpans) highlight(span, "antecedent");
    if (search?.kind === "text") {
      const { results } = search;
      const firstIndex = bisect(results, ({ span }) => getEnd(span) <= lineStart);
      for (
        let position = firstIndex;
        results[position] && getStart(results[position]!.span) < lineEnd;
        position++
      )
        addClass(results[position]!.span, "search-match");
    }
    const unmarkedDispute = this.#editor.selected
      ? undefined
      : this.#editor.adjudication?.currentDispute?.span;
    const previewedSpan = selectedRange
      ? [selectedRange]
      : (previewSpan ?? search?.results[search.activeIndex]?.span ?? unmarkedDispute);
    if (previewedSpan) highlight(previewedSpan, "pointed");
    if (selected) highlight(selected.span, "selected");
    if (previewedSpan) addClass(previewedSpan, "swept");
    return tokens;
  }
}
