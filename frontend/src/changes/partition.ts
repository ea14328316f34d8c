/**
 * Rewrites pointers and sets so that they encode a given partition of mentions. Every chain operation ends
 * here.
 */
import { getChain, getSoleTarget } from "../model/links.ts";
import {
  getAddress,
  compareTextOrder,
  getLevel,
  formatPointer,
  getRelation,
  getTargets,
  withValue,
} from "../model/markable.ts";
import { CATAPHORIC } from "../model/roles.ts";
import { bisect, getStart } from "../model/span.ts";
import type { Markable } from "../model/wire.ts";
import type { Draft } from "./draft.ts";
import { withoutRelation, reconcileValues } from "./values.ts";

class DisjointSets<Item> {
  readonly #parents = new Map<Item, Item>();

  findRoot(item: Item): Item {
    let current = item;
    for (let parent; (parent = this.#parents.get(current)) !== undefined; current = parent) {
      this.#parents.set(current, this.#parents.get(parent) ?? parent);
    }
    return current;
  }

  /** Returns false if both items were in one set already. */
  union(first: Item, second: Item): boolean {
    const [firstRoot, secondRoot] = [this.findRoot(first), this.findRoot(second)];
    if (firstRoot !== secondRoot) this.#parents.set(firstRoot, secondRoot);
    return firstRoot !== secondRoot;
  }
}

/**
 * Makes one chain of `members`. They are the annotation's markables, and their states are read from the
 * draft.
 */
class ChainBuilder {
  readonly #draft: Draft;
  readonly #members: Markable[];
  readonly #membersByKey: Map<string, Markable>;
  readonly #nounPhrases: Markable[];
  readonly #components = new DisjointSets<Markable>();
  /** The changed pointers. Null clears one. */
  readonly #newTargets = new Map<Markable, Markable | null>();
  readonly #setMembers: Set<Markable>;

  constructor(draft: Draft, members: Markable[]) {
    const { annotation } = draft;
    this.#draft = draft;
    this.#members = members.toSorted(compareTextOrder);
    this.#membersByKey = new Map(members.map((member) => [annotation.getKey(member), member]));
    this.#nounPhrases = this.#members.filter(
      (member) => !annotation.isPronoun(draft.getCurrentState(member)),
    );
    this.#setMembers = new Set(
      this.#members.filter(
        (member) =>
          annotation.isMention(member) &&
          getRelation(draft.getCurrentState(member), annotation.rules.roles.chain),
      ),
    );
  }

  /**
   * Returns false if the scheme cannot connect all members. Adds the name of the chain's set to
   * `usedSetNames`.
   */
  build(usedSetNames: Set<string>, stalePointers: ReadonlySet<Markable>): boolean {
    for (const orphan of this.#cutPointers(stalePointers)) this.#reattach(orphan);
    const [firstSetMember] = this.#setMembers;
    for (const member of this.#setMembers) this.#components.union(member, firstSetMember!);
    const isConnected = this.#draft.annotation.rules.roles.chain
      ? this.#connectBySet()
      : this.#connectByPointers();
    this.#writeStates(usedSetNames);
    return isConnected;
  }

  /**
   * Keeps the pointers within the chain, and returns the members that lose their antecedent, in text order.
   */
  #cutPointers(stalePointers: ReadonlySet<Markable>): Markable[] {
    const draft = this.#draft;
    const { annotation } = draft;
    const { pointer } = annotation.rules.roles;
    const hasNewPointer = (member: Markable) =>
      getRelation(draft.getCurrentState(member), pointer) !== getRelation(member, pointer);
    const orphans: Markable[] = [];
    // A pointer that this edit has set goes first, so that a cycle is cut elsewhere.
    for (const member of this.#members.toSorted(
      (first, second) => Number(hasNewPointer(second)) - Number(hasNewPointer(first)),
    )) {
      const addresses = annotation.isMention(member)
        ? getTargets(draft.getCurrentState(member), pointer)
        : [];
      if (addresses.length !== 1) continue;
      const target = this.#membersByKey.get(annotation.getKey(addresses[0]!));
      // An imported pointer to a markable that never existed is left as it is.
      if (!target && !annotation.getByAddress(addresses[0]!)) continue;
      if (!target || stalePointers.has(member) || !this.#components.union(member, target))
        orphans.push(member);
    }
    for (const orphan of orphans) this.#newTargets.set(orphan, null);
    if (annotation.rules.requiresNounPhrase && !this.#nounPhrases.length) {
      // A set alone would count these pronouns as complete, although no antecedent is left in it.
      for (const member of this.#setMembers) {
        if (
          !annotation.rules.needsAntecedent(annotation.getLabels(draft.getCurrentState(member))) ||
          !this.#isPointerFree(member)
        )
          continue;
        this.#setMembers.delete(member);
        if (!this.#newTargets.has(member)) orphans.push(member);
      }
    }
    return orphans.toSorted(compareTextOrder);
  }

  #isPointerFree(member: Markable): boolean {
    const { annotation } = this.#draft;
    const { pointer } = annotation.rules.roles;
    if (this.#newTargets.has(member)) return this.#newTargets.get(member) === null;
    const state = this.#draft.getCurrentState(member);
    return (
      annotation.isMention(member) &&
      !getRelation(state, pointer) &&
      annotation.getApplicableAttributes(state).has(pointer ?? "")
    );
  }

  /** Points `source` to `target`, unless that would close a cycle or the scheme forbids it. */
  #tryPointer(source: Markable, target: Markable | undefined): boolean {
    const { rules } = this.#draft.annotation;
    const levels = rules.getAttribute(rules.roles.pointer)?.target_levels;
    if (
      !target ||
      (levels?.length && !levels.includes(getLevel(target))) ||
      !this.#components.union(source, target)
    )
      return false;
    this.#newTargets.set(source, target);
    return true;
  }

  /** Points `source` to the nearest possible candidate in one direction. `candidates` are in text order. */
  #tryNearest(source: Markable, candidates: Markable[], direction: 1 | -1): boolean {
    const nextIndex = bisect(candidates, (candidate) => compareTextOrder(candidate, source) < 0);
    for (let index = direction > 0 ? nextIndex : nextIndex - 1; candidates[index]; index += direction) {
      if (this.#tryPointer(source, candidates[index])) return true;
    }
    return false;
  }

  #reattach(orphan: Markable): void {
    const { annotation } = this.#draft;
    const formerTarget = getSoleTarget(annotation, orphan);
    const isForward =
      annotation.getFunctionRole(this.#draft.getCurrentState(orphan)) === CATAPHORIC ||
      (formerTarget && getStart(formerTarget.span) > getStart(orphan.span));
    const prefersNounPhrase = isForward || annotation.rules.requiresNounPhrase;
    if (prefersNounPhrase && this.#tryNearest(orphan, this.#nounPhrases, isForward ? 1 : -1)) return;
    this.#tryNearest(orphan, this.#members, -1);
  }

  #groupComponents(): Markable[][] {
    const components = new Map<Markable, Markable[]>();
    for (const member of this.#members) {
      const root = this.#components.findRoot(member);
      if (!components.has(root)) components.set(root, []);
      components.get(root)!.push(member);
    }
    return [...components.values()];
  }

  #connectBySet(): boolean {
    const { annotation } = this.#draft;
    const components = this.#groupComponents();
    if (components.length < 2) return true;
    const detached = components.filter(
      (component) => !component.some((member) => this.#setMembers.has(member)),
    );
    const representatives = detached.flatMap((component) => {
      const mentions = component.filter((member) => annotation.isMention(member));
      return (
        mentions.find((mention) => !annotation.isPronoun(this.#draft.getCurrentState(mention))) ??
        mentions[0] ??
        []
      );
    });
    for (const representative of representatives) this.#setMembers.add(representative);
    return representatives.length === detached.length;
  }

  /** Each component is a tree, so at most its root can take a pointer. One root must stay without. */
  #connectByPointers(): boolean {
    const components = this.#groupComponents();
    const roots = components.flatMap(
      (component) => component.find((member) => this.#isPointerFree(member)) ?? [],
    );
    let componentCount = components.length;
    for (const direction of [-1, 1] as const) {
      for (const root of roots.toReversed()) {
        if (
          componentCount > 1 &&
          this.#isPointerFree(root) &&
          this.#tryNearest(root, this.#members, direction)
        )
          componentCount--;
      }
    }
    return componentCount < 2;
  }

  #writeStates(usedSetNames: Set<string>): void {
    const draft = this.#draft;
    const { annotation } = draft;
    const { pointer, chain } = annotation.rules.roles;
    let setName = "";
    if (this.#setMembers.size > 1) {
      const storedNames = [...this.#setMembers].map((member) =>
        getRelation(draft.getCurrentState(member), chain),
      );
      setName = storedNames.find((name) => name && !usedSetNames.has(name)) ?? draft.generateSetName();
      usedSetNames.add(setName);
    }
    for (const member of this.#members.filter((markable) => annotation.isMention(markable))) {
      const before = draft.getCurrentState(member);
      const target = this.#newTargets.get(member);
      let state = target === null ? withoutRelation(before, pointer) : before;
      const newPointer = target && formatPointer([getAddress(target)], member);
      if (newPointer && newPointer !== getRelation(before, pointer))
        state = withValue(state, pointer!, newPointer);
      if (!setName || !this.#setMembers.has(member)) state = withoutRelation(state, chain);
      else if (getRelation(state, chain) !== setName) state = withValue(state, chain!, setName);
      if (state !== before) draft.put(reconcileValues(annotation, before, state));
    }
  }
}

/**
 * Make each of `blocks` one chain, keeping every link that lies within a block. A mention of the same chains
 * that is in no block must be deleted, or have its own link replaced, in `draft`. Pointers of `stalePointers`
 * are chosen anew. Returns false if the scheme cannot connect some block.
 */
export function applyPartition(
  draft: Draft,
  blocks: Markable[][],
  stalePointers: ReadonlySet<Markable> = new Set(),
): boolean {
  const usedSetNames = new Set<string>();
  const liveBlocks = blocks.map((block) =>
    [...new Set(block)].filter((member) => draft.getByAddress(getAddress(member))),
  );
  return liveBlocks
    .map((block) => new ChainBuilder(draft, block).build(usedSetNames, stalePointers))
    .every(Boolean);
}

/** Keep the rest of a mention's chain together, after `draft` has deleted the mention or removed its link. */
export function closeChainWithout(draft: Draft, mention: Markable): void {
  const stored = draft.annotation.getByAddress(mention);
  if (stored)
    applyPartition(draft, [getChain(draft.annotation, stored).filter((member) => member !== stored)]);
}
