/**
 * Runs random chain operations on the editor and on a plain partition of mention ids, and compares them after
 * each.
 */
import assert from "node:assert/strict";
import { mergeChains, splitChain } from "../src/changes/chains.ts";
import { isLinked, toggleSplitPart, unlinkMention } from "../src/changes/linking.ts";
import { deleteSelected, linkTo } from "../src/control/actions.ts";
import type { Editor } from "../src/control/editor.ts";
import { canLink } from "../src/model/candidates.ts";
import { getAntecedents, getChains } from "../src/model/links.ts";
import { getRelation, getTargets } from "../src/model/markable.ts";
import { getStart } from "../src/model/span.ts";
import type { Markable, Step } from "../src/model/wire.ts";
import { createEditor, type EditorFixture } from "./headlessEditor.ts";
import { createRandomInt } from "./random.ts";

/** The blocks of two or more ids, sorted. */
type Partition = string[][];

const normalize = (blocks: string[][]): Partition =>
  blocks
    .map((block) => [...new Set(block)].toSorted())
    .filter((block) => block.length > 1)
    .toSorted((first, second) => (first[0]! < second[0]! ? -1 : 1));
const getBlock = (partition: Partition, id: string): string[] =>
  partition.find((block) => block.includes(id)) ?? [id];
/** `ids` leave their blocks and form a new one. */
const regroup = (partition: Partition, ids: string[]): Partition =>
  normalize([...partition.map((block) => block.filter((id) => !ids.includes(id))), ids]);
const getIds = (markables: Markable[]): string[] => markables.map(({ id }) => id);
const readPartition = ({ annotation }: Editor): Partition => normalize(getChains(annotation).map(getIds));

interface Context {
  editor: Editor;
  partition: Partition;
  pick: <Item>(items: readonly Item[]) => Item | undefined;
}

/** Each returns the partitions that its result may be, or undefined if it does not apply. */
const OPERATIONS: Record<string, (context: Context) => Partition[] | undefined> = {
  link({ editor, partition, pick }) {
    const { annotation } = editor;
    const { pointer, chain } = annotation.rules.roles;
    const mention = pick(annotation.mentions.filter((markable) => canLink(annotation, markable)));
    const target = pick(
      annotation.mentions.filter((markable) => markable !== mention && markable.span.length === 1),
    );
    if (
      !mention ||
      !target ||
      getAntecedents(annotation, target).length > 1 ||
      hasSplitHolder(editor, mention)
    )
      return undefined;
    const block = getBlock(partition, mention.id);
    const movesAlone = regroup(partition, [...getBlock(partition, target.id), mention.id]);
    const merges = regroup(partition, [...getBlock(partition, target.id), ...block]);
    const isPeer =
      annotation.getFunctionRole(mention) === "event" || annotation.getFunctionRole(target) === "event";
    const hasSetAntecedent =
      !getRelation(mention, pointer) &&
      annotation.isPronoun(mention) &&
      getAntecedents(annotation, mention).some(({ span }) => getStart(span) < getStart(mention.span));
    editor.select(mention);
    linkTo(editor, { markable: target, span: target.span });
    if (getTargets(mention, pointer).length === 1 || hasSetAntecedent) return [movesAlone];
    // Within a set, either may hold: linking.test.ts has the cases. No third result is allowed.
    return getRelation(mention, chain) || isPeer ? [movesAlone, merges] : [merges];
  },
  unlink({ editor, partition, pick }) {
    const mention = pick(editor.annotation.mentions.filter((markable) => isLinked(editor, markable)));
    if (!mention || hasSplitHolder(editor, mention)) return undefined;
    editor.applyChange((draft) => unlinkMention(draft, mention));
    return [
      getTargets(mention, editor.annotation.rules.roles.pointer).length > 1
        ? partition
        : regroup(partition, [mention.id]),
    ];
  },
  addPart({ editor, partition, pick }) {
    const { annotation } = editor;
    const mention = pick(
      annotation.pronouns.filter((pronoun) => getAntecedents(annotation, pronoun).length === 1),
    );
    if (!mention) return undefined;
    const [{ markable: first }] = getAntecedents(annotation, mention) as [
      ReturnType<typeof getAntecedents>[number],
    ];
    const isDistant = ({ span }: Markable) =>
      span.length === 1 && Math.abs(getStart(span) - getStart(first.span)) > 8;
    const part = pick(
      annotation.mentions.filter(
        (markable) =>
          !annotation.isPronoun(markable) &&
          isDistant(markable) &&
          !getBlock(partition, mention.id).includes(markable.id),
      ),
    );
    if (!part || annotation.getPointerSources(mention).length || first.span.length > 1) return undefined;
    if (!editor.applyChange((draft) => toggleSplitPart(draft, mention, part))) return [partition];
    const holders = getAntecedents(annotation, annotation.getByAddress(mention)!).filter(
      ({ markable }) => markable.span.length > 1,
    );
    return [
      regroup(partition, [
        mention.id,
        ...holders.flatMap(({ markable }) => getBlock(partition, markable.id)),
      ]),
    ];
  },
  merge({ editor, partition, pick }) {
    const allChains = getChains(editor.annotation);
    const merged = [...new Set([pick(allChains), pick(allChains), pick(allChains)])].filter(
      (members) => members !== undefined,
    );
    if (merged.length < 2) return undefined;
    const { pointer, chain } = editor.annotation.rules.roles;
    // With pointers alone, a chain that begins with a split reference has no pointer left to join another.
    const isImpossible =
      !chain &&
      merged.filter((members) => members.some((member) => getTargets(member, pointer).length > 1)).length > 1;
    editor.applyChange((draft) => mergeChains(draft, merged));
    return [isImpossible ? partition : regroup(partition, getIds(merged.flat()))];
  },
  split({ editor, partition, pick }) {
    const members = pick(getChains(editor.annotation));
    if (!members) return undefined;
    const detached = members.slice(members.indexOf(pick(members.slice(1))!));
    editor.applyChange((draft) => splitChain(draft, members, new Set(detached)));
    return [regroup(partition, getIds(detached))];
  },
  takeOut({ editor, partition, pick }) {
    const members = pick(getChains(editor.annotation));
    if (!members) return undefined;
    const member = pick(members)!;
    editor.applyChange((draft) => splitChain(draft, members, new Set([member])));
    return [regroup(partition, [member.id])];
  },
  delete({ editor, partition, pick }) {
    const mention = pick(editor.annotation.mentions);
    if (!mention) return undefined;
    editor.select(mention);
    deleteSelected(editor);
    return [regroup(partition, [mention.id])];
  },
};
const WEIGHTED_NAMES = ["link", "link", "link", "link", "link", "undo", ...Object.keys(OPERATIONS)];

/**
 * A discontinuous markable that holds a split reference is deleted with its last link, which linking.test.ts
 * covers.
 */
function hasSplitHolder({ annotation }: Editor, mention: Markable): boolean {
  return annotation
    .getSetMembers(getRelation(mention, annotation.rules.roles.chain))
    .some(({ span }) => span.length > 1);
}

export interface Outcome {
  operation: string;
  steps: Step[];
  expected: Partition;
}

/** Throws an AssertionError at the first difference. `initialPartition` defaults to the editor's chains. */
export function runOperations(
  fixture: EditorFixture,
  seed: number,
  operationCount: number,
  initialPartition?: Partition,
): Outcome[] {
  const randomInt = createRandomInt(seed);
  const pick = <Item>(items: readonly Item[]) => items[randomInt(items.length)];
  const editor = createEditor(fixture);
  const { annotation, sync } = editor;
  const { pointer } = annotation.rules.roles;
  const history = [normalize(initialPartition ?? readPartition(editor))];
  const outcomes: Outcome[] = [];
  for (let count = 0; count < operationCount; count++) {
    const operation = pick(WEIGHTED_NAMES)!;
    const [partition, editCount] = [history.at(-1)!, sync.queue.length];
    const splitReferences = annotation.mentions.filter((mention) => getTargets(mention, pointer).length > 1);
    let allowed: Partition[] | undefined;
    if (operation !== "undo") {
      allowed = OPERATIONS[operation]!({ editor, partition, pick });
    } else if (editor.canUndo) {
      editor.undo();
      history.pop();
      allowed = [history.pop()!];
    }
    if (!allowed) continue;
    const message = `seed ${seed}, operation ${count}: ${operation}`;
    const actual = readPartition(editor);
    const expected = allowed.find((candidate) => candidate.join("|") === actual.join("|")) ?? allowed[0]!;
    assert.deepEqual(
      actual,
      expected,
      `${message}: ${JSON.stringify({ partition, actual, allowed, steps: sync.queue.at(-1)?.steps })}`,
    );
    for (const mention of annotation.mentions) {
      assert.ok(
        getTargets(mention, pointer).every(
          (target) => annotation.getByAddress(target) && target.id !== mention.id,
        ),
        `${message}: bad pointer of ${mention.id}`,
      );
    }
    if (["merge", "split", "takeOut"].includes(operation)) {
      for (const mention of splitReferences)
        assert.equal(
          getRelation(annotation.getByAddress(mention)!, pointer),
          getRelation(mention, pointer),
          message,
        );
    }
    if (sync.queue.length === editCount) continue;
    history.push(expected);
    outcomes.push({ operation, steps: sync.queue.at(-1)!.steps, expected });
  }
  return outcomes;
}
