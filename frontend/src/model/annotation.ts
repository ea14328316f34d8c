import { type Address, compareTextOrder, getLevel, getRelation, getTargets } from "./markable.ts";
import { FUNCTION } from "./roles.ts";
import { type Labels, Rules } from "./rules.ts";
import { bisect, covers, isSameSpan, getTokenCount, type Span, getStart } from "./span.ts";
import type { Text } from "./text.ts";
import type { Attribute, Markable, SchemeTable } from "./wire.ts";

export const MINIMAP_CELL_COUNT = 240;

let lastChangeCount = 0;

function updateMultimap(
  multimap: Map<string, Set<Markable>>,
  name: string,
  markable: Markable,
  isPresent: boolean,
): void {
  const members = multimap.get(name) ?? new Set();
  if (isPresent) members.add(markable);
  else members.delete(markable);
  if (members.size) multimap.set(name, members);
  else multimap.delete(name);
}

/** The markables with the pending edits applied, indexed so that no key press scans them all. */
export class Annotation {
  readonly text: Text;
  readonly rules: Rules;
  /** The markables of the annotated level, in text order. */
  readonly mentions: Markable[];
  readonly pronouns: Markable[];
  readonly unfinished = new Set<Markable>();
  /** The number of unfinished pronouns in each cell of the minimap. */
  readonly unfinishedCountByCell = new Int32Array(MINIMAP_CELL_COUNT);
  /** Increases with every change, and when the document is reloaded. */
  changeCount = ++lastChangeCount;
  readonly #pointerNamesByLevel: Map<string, string[]>;
  readonly #byKey = new Map<string, Markable>();
  readonly #byLine: Markable[][];
  readonly #membersBySet = new Map<string, Set<Markable>>();
  readonly #sourcesByTarget = new Map<string, Set<Markable>>();

  constructor(text: Text, scheme: SchemeTable, markables: Iterable<Markable>) {
    this.text = text;
    this.rules = new Rules(scheme);
    this.#pointerNamesByLevel = new Map(Object.entries(scheme.pointers));
    this.#byLine = text.lines.map(() => []);
    for (const markable of markables) this.#byKey.set(this.getKey(markable), markable);
    for (const markable of this.#byKey.values()) this.#updateIndexes(markable, true);
    // Sorting each line is several times faster than sorting all mentions at once.
    this.mentions = [];
    text.lines.forEach(([start], line) => {
      for (const markable of this.#byLine[line]!.toSorted(compareTextOrder)) {
        if (getStart(markable.span) >= start) this.mentions.push(markable);
      }
    });
    this.pronouns = this.mentions.filter((markable) => this.isPronoun(markable));
  }

  /** Returns the markable's id, prefixed with its level unless that is the annotated level. */
  getKey({ level = "coref", id }: Markable | Address): string {
    return level === this.rules.level ? id : `${level}\0${id}`;
  }

  get(key: string | null): Markable | undefined {
    return key === null ? undefined : this.#byKey.get(key);
  }

  getByAddress(address: Markable | Address): Markable | undefined {
    return this.#byKey.get(this.getKey(address));
  }

  put(address: Address, state: Markable | null): void {
    const oldState = this.getByAddress(address);
    if (oldState === (state ?? undefined)) return;
    this.changeCount = ++lastChangeCount;
    if (oldState) {
      this.#byKey.delete(this.getKey(address));
      this.#updateIndexes(oldState, false);
      for (const list of this.#getSortedLists(oldState)) list.splice(this.findIndexIn(list, oldState), 1);
    }
    if (state) {
      this.#byKey.set(this.getKey(address), state);
      this.#updateIndexes(state, true);
      for (const list of this.#getSortedLists(state)) list.splice(this.findIndexIn(list, state), 0, state);
    }
  }

  #getSortedLists(markable: Markable): Markable[][] {
    if (!this.isMention(markable)) return [];
    return this.isPronoun(markable) ? [this.mentions, this.pronouns] : [this.mentions];
  }

  #updateIndexes(markable: Markable, isPresent: boolean): void {
    for (const name of this.getPointerNames(markable)) {
      for (const target of getTargets(markable, name))
        updateMultimap(this.#sourcesByTarget, this.getKey(target), markable, isPresent);
    }
    if (!this.isMention(markable)) return;
    const setName = getRelation(markable, this.rules.roles.chain);
    if (setName) updateMultimap(this.#membersBySet, setName, markable, isPresent);
    let line = 0;
    for (const [start, end] of markable.span) {
      for (
        line = Math.max(line, this.text.getLineIndex(start));
        line <= this.text.getLineIndex(end - 1);
        line++
      ) {
        const lineMentions = this.#byLine[line]!;
        if (isPresent) lineMentions.push(markable);
        else lineMentions.splice(lineMentions.indexOf(markable), 1);
      }
    }
    if (this.isPronoun(markable) && this.getMissingNames(markable).length) {
      if (isPresent) this.unfinished.add(markable);
      else this.unfinished.delete(markable);
      this.unfinishedCountByCell[
        Math.floor((getStart(markable.span) * MINIMAP_CELL_COUNT) / this.text.words.length)
      ]! += isPresent ? 1 : -1;
    }
  }

  /** Returns the index or insertion point of `markable` in `list`, which is in text order. */
  findIndexIn(list: readonly Markable[], markable: Markable): number {
    return bisect(list, (candidate) => compareTextOrder(candidate, markable) < 0);
  }

  isMention(markable: Markable): boolean {
    return getLevel(markable) === this.rules.level;
  }

  getPointerNames(markable: Markable): string[] {
    return this.#pointerNamesByLevel.get(getLevel(markable)) ?? [];
  }

  getMentionsOnLine(line: number): readonly Markable[] {
    return this.#byLine[line] ?? [];
  }

  /** Returns the mentions that cover the token at `position`, narrowest first. */
  findCovering(position: number): Markable[] {
    return this.getMentionsOnLine(this.text.getLineIndex(position))
      .filter(({ span }) => covers(span, position))
      .toSorted(
        (first, second) =>
          getTokenCount(first.span) - getTokenCount(second.span) || compareTextOrder(first, second),
      );
  }

  findBySpan(span: Span): Markable[] {
    return this.findCovering(getStart(span)).filter((markable) => isSameSpan(markable.span, span));
  }

  getSetMembers(setName: string): Markable[] {
    return [...(this.#membersBySet.get(setName) ?? [])].toSorted(compareTextOrder);
  }

  hasSet(setName: string): boolean {
    return this.#membersBySet.has(setName);
  }

  /** Returns the markables of any level that have a pointer of any kind to `markable`. */
  getPointerSources(markable: Markable | Address): Markable[] {
    return [...(this.#sourcesByTarget.get(this.getKey(markable)) ?? [])];
  }

  getApplicableAttributes(markable: Markable): ReadonlyMap<string, Attribute> {
    return this.rules.getApplicableAttributes(markable, this.text.getForm(markable.span));
  }

  getLabels(markable: Markable): Labels {
    return this.rules.getLabels(markable, this.text.getForm(markable.span));
  }

  getMissingNames(markable: Markable): string[] {
    return this.rules.getMissingNames(markable, this.text.getForm(markable.span));
  }

  isPronoun(markable: Markable): boolean {
    return this.rules.isPronoun(markable, this.rules.roles.mention ? "" : this.text.getForm(markable.span));
  }

  /**
   * Returns the role of the markable's label for the attribute with `attributeRole`, or null if it is
   * unlabelled.
   */
  getLabelRole(markable: Markable, attributeRole: string): string | null {
    return this.rules.getLabelRole(attributeRole, this.getLabels(markable));
  }

  /** Returns the role of the markable's function, or null if it is unlabelled. */
  getFunctionRole(markable: Markable): string | null {
    return this.getLabelRole(markable, FUNCTION);
  }
}
