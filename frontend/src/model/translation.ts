import { bisect, type TokenRange, type Span } from "./span.ts";
import { Text } from "./text.ts";
import type { TranslationContent } from "./wire.ts";

export class Translation {
  readonly content: TranslationContent;
  readonly text: Text;

  constructor(content: TranslationContent) {
    this.content = content;
    this.text = new Text(content.tokens);
  }

  /**
   * Returns the target range of the sentence group that starts at `position`, or undefined inside a group.
   */
  getGroupStartingAt(position: number): TokenRange | undefined {
    const { groups } = this.content;
    const group = groups[bisect(groups, ([start]) => start < position)];
    return group?.[0] === position ? [group[1], group[2]] : undefined;
  }

  getAlignedTokens(span: Span): number[] {
    const { ours: sourceIndexes, theirs: targetIndexes } = this.content;
    const findFirstLink = (position: number) =>
      bisect(sourceIndexes, (sourceIndex) => sourceIndex < position);
    return span.flatMap(([start, end]) => targetIndexes.slice(findFirstLink(start), findFirstLink(end)));
  }
}
