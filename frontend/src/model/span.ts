/** A half-open range of token positions. */
export type TokenRange = readonly [start: number, end: number];
/** Ranges in ascending order, with a gap between any two. Never empty in a markable. */
export type Span = readonly TokenRange[];

export const getStart = (span: Span): number => span[0]![0];
export const getEnd = (span: Span): number => span[span.length - 1]![1];
export const getTokenCount = (span: Span): number => span.reduce((sum, [start, end]) => sum + end - start, 0);
export const covers = (span: Span, position: number): boolean =>
  span.some(([start, end]) => start <= position && position < end);
export const isSameSpan = (first: Span, second: Span): boolean => compareSpans(first, second) === 0;

/** Returns the span that covers `ranges`, which may be adjacent, overlapping or unordered. */
export function mergeRanges(ranges: readonly TokenRange[]): Span {
  const parts: [number, number][] = [];
  for (const [start, end] of ranges.toSorted((first, second) => first[0] - second[0])) {
    const last = parts.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(end, last[1]);
    else if (start < end) parts.push([start, end]);
  }
  return parts;
}

export function subtractRange(span: Span, [removedStart, removedEnd]: TokenRange): Span {
  return span
    .flatMap(([start, end]): TokenRange[] => [
      [start, Math.min(end, removedStart)],
      [Math.max(start, removedEnd), end],
    ])
    .filter(([start, end]) => start < end);
}

/** Compares in text order, as Python compares the same tuples. */
export function compareSpans(first: Span, second: Span): number {
  for (let index = 0; index < first.length && index < second.length; index++) {
    const difference = first[index]![0] - second[index]![0] || first[index]![1] - second[index]![1];
    if (difference) return difference;
  }
  return first.length - second.length;
}

/** Returns the first index at which `isBefore` is false. `items` must be partitioned by it. */
export function bisect<Item>(items: readonly Item[], isBefore: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}
