/** Merging and splitting whole chains. */
import { UnsupportedLinkError, type Draft } from "./draft.ts";
import { applyPartition } from "./partition.ts";
import type { Markable } from "../model/wire.ts";

export function mergeChains(draft: Draft, chains: Markable[][]): void {
  if (!applyPartition(draft, [chains.flat()])) {
    throw new UnsupportedLinkError(
      "This scheme cannot join these chains: more than one begins with a mention that can take no further link.",
    );
  }
}

/** Makes one chain of the `detached` members, and one of the other `members`. */
export function splitChain(draft: Draft, members: Markable[], detached: Set<Markable>): void {
  if (!applyPartition(draft, [members.filter((member) => !detached.has(member)), [...detached]])) {
    throw new UnsupportedLinkError(
      "This scheme cannot link the mentions of one of the two parts to each other.",
    );
  }
}
