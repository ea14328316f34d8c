import { Component, type ComponentChild } from "preact";
import { type TokenRange, getStart } from "../model/span.ts";
import type { Text } from "../model/text.ts";
import type { Translation } from "../model/translation.ts";
import { type Bracket, type Scene, getSignature, type TokenStyle } from "./scene.ts";

interface LineProps {
  text: Text;
  line: number;
  tokens: TokenStyle[];
  /** The start of the selected markable, if it is in this line. */
  selectedStart: number | null;
  signature: string;
}

const renderBrackets = (list: Bracket[], side: string) =>
  list.map(({ key, part, className }) => (
    <span
      key={`${side} ${part} ${key}`}
      class={`bracket ${side} ${className}`}
      data-markable={key}
      data-part={part}
      data-side={side}
    />
  ));

class Line extends Component<LineProps> {
  override shouldComponentUpdate(nextProps: LineProps): boolean {
    return nextProps.signature !== this.props.signature || nextProps.text !== this.props.text;
  }

  render({ text, line, tokens, selectedStart }: LineProps) {
    const [rangeStart] = text.lines[line]!;
    const children: ComponentChild[] = [];
    let run: ComponentChild[] = [];
    let runStart = rangeStart;
    tokens.forEach(({ className, highlight, joinsNext, openingBrackets, closingBrackets, digits }, index) => {
      const position = rangeStart + index;
      const container = highlight ? run : children;
      if (digits.length) {
        container.push(
          <span key={`digits ${position}`} class="digits" aria-hidden="true">
            <span>
              {digits.map((digit) => (
                <i data-digit={digit} />
              ))}
            </span>
          </span>,
        );
      }
      container.push(
        ...renderBrackets(openingBrackets, "start"),
        <span key={position} data-token={position} class={className || undefined}>
          {text.words[position]}
        </span>,
        ...renderBrackets(closingBrackets, "end"),
      );
      if (highlight && joinsNext && tokens[index + 1]?.highlight === highlight) {
        run.push(text.getSpaceAfter(position));
        return;
      }
      if (highlight)
        children.push(
          <span
            key={`fill ${runStart}`}
            class={`fill ${highlight}`}
            aria-current={runStart === selectedStart ? "true" : undefined}
          >
            {run}
          </span>,
        );
      children.push(text.getSpaceAfter(position));
      [run, runStart] = [[], position + 1];
    });
    return children;
  }
}

interface TranslationRowProps {
  translation: Translation;
  targetRange: TokenRange;
  /** The highlighted tokens in `targetRange`, with their CSS class. */
  highlights: [number, string][];
}

class TranslationRow extends Component<TranslationRowProps> {
  override shouldComponentUpdate(nextProps: TranslationRowProps): boolean {
    return (
      nextProps.translation !== this.props.translation ||
      String(nextProps.highlights) !== String(this.props.highlights)
    );
  }

  render({
    translation: { text, content },
    targetRange: [rangeStart, rangeEnd],
    highlights,
  }: TranslationRowProps) {
    const classNames = new Map(highlights);
    const children: ComponentChild[] = [];
    let plainText = "";
    for (let position = rangeStart; position < rangeEnd; position++) {
      const className = classNames.get(position);
      if (className)
        children.push(plainText, <span class={`fill ${className}`}>{text.words[position]}</span>);
      plainText = (className ? "" : plainText + text.words[position]) + text.getSpaceAfter(position);
    }
    return (
      <p class="translated" lang={content.language} dir={content.rightToLeft ? "rtl" : "ltr"}>
        {children}
        {plainText}
      </p>
    );
  }
}

interface LinesProps {
  scene: Scene;
  lines: TokenRange;
  translation: Translation | null;
  language: string;
  rightToLeft: boolean;
}

/** Renders a range of lines, with one row for each sentence or aligned sentence group. */
export function Lines({
  scene,
  lines: [firstLine, endLine],
  translation,
  language,
  rightToLeft,
}: LinesProps) {
  const { text } = scene.annotation;
  const selectedStart = scene.selected ? getStart(scene.selected.span) : -1;
  const rows: {
    start: number;
    targetRange: TokenRange | undefined;
    lines: ComponentChild[];
    isCurrent: boolean;
  }[] = [];
  for (let line = firstLine; line < endLine; line++) {
    const [start, lineEnd] = text.lines[line]!;
    const targetRange = translation?.getGroupStartingAt(start);
    const isCurrent = start <= selectedStart && selectedStart < lineEnd;
    if (line === firstLine || targetRange || !translation?.content.groups.length)
      rows.push({ start, targetRange, lines: [], isCurrent });
    const tokens = scene.getTokenStyles(line);
    const signature = tokens.map(getSignature).join() + (isCurrent ? selectedStart : "");
    const row = rows.at(-1)!;
    row.isCurrent ||= isCurrent;
    row.lines.push(
      <Line
        key={line}
        text={text}
        line={line}
        tokens={tokens}
        selectedStart={isCurrent ? selectedStart : null}
        signature={signature}
      />,
    );
  }
  return rows.map(({ start, targetRange, lines, isCurrent }) => (
    <div
      key={start}
      class={`line${text.paragraphStarts.has(start) ? " paragraph" : ""}${isCurrent ? " here" : ""}`}
    >
      <span class="count" aria-hidden="true" data-number={text.getSentenceIndex(start) + 1} />
      <p class="source" lang={language} dir={rightToLeft ? "rtl" : "ltr"}>
        {lines}
      </p>
      {translation && targetRange && (
        <TranslationRow
          translation={translation}
          targetRange={targetRange}
          highlights={[...scene.translationHighlights].filter(
            ([position]) => targetRange[0] <= position && position < targetRange[1],
          )}
        />
      )}
    </div>
  ));
}
