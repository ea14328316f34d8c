/** Rebases steps that were made before a text correction or a scheme change. The server maps the states. */
import { RequestError, type RequestFunction } from "./api.ts";
import type { RebaseStates, Step } from "../model/wire.ts";

export interface VersionedSteps {
  /** Identifies the tokens and the scheme that the steps were made on. */
  digest: string;
  steps: Step[];
}

/**
 * Rebases the steps from `getPending` onto `digest` in place, including those added during a request. Steps
 * that the server cannot map keep their digest. Resolves to false if the server's digest has changed again.
 */
export async function rebasePendingSteps(
  request: RequestFunction,
  digest: string,
  getPending: () => VersionedSteps[],
): Promise<boolean> {
  const finalDigests = new Set([digest]);
  for (;;) {
    const oldDigest = getPending().find((pending) => !finalDigests.has(pending.digest))?.digest;
    if (oldDigest === undefined) return true;
    const outdated = getPending().filter((pending) => pending.digest === oldDigest);
    const states = outdated.flatMap(({ steps }) => steps.flatMap(({ before, after }) => [before, after]));
    const response = await request<RebaseStates>("caught-up/", {
      digest: oldDigest,
      states,
    } satisfies RebaseStates).catch((error: unknown) => {
      if (!(error instanceof RequestError) || error.transientKind) throw error;
    });
    if (!response) {
      finalDigests.add(oldDigest);
      continue;
    }
    if (response.digest !== digest) return false;
    let index = 0;
    for (const pending of outdated) {
      pending.digest = digest;
      pending.steps = pending.steps.map((step) => ({
        ...step,
        before: response.states[index++]!,
        after: response.states[index++]!,
      }));
    }
  }
}
