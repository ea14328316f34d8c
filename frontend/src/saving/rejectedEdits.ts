/** Compares a rejected edit with the saved states. */
import type { Annotation } from "../model/annotation.ts";
import { isSameState } from "../model/markable.ts";
import { getStart } from "../model/span.ts";
import type { Markable, Step } from "../model/wire.ts";
import type { QueuedStep } from "./outbox.ts";
import type { RejectedEdit } from "./sync.ts";

/**
 * Returns `state` moved to the nearest occurrence of its words in the corrected text, or null if there is
 * none.
 */
function relocateState(annotation: Annotation, step: QueuedStep, state: Markable): Markable | null {
  const { head: _head, alternatives: _alternatives, ...rest } = state;
  const savedState = annotation.getByAddress(step);
  if (savedState && annotation.text.getSpanText(savedState.span) === step.words)
    return { ...savedState, ...rest, span: savedState.span, certain: state.certain };
  const getDistance = ([start]: readonly [number, number]) => Math.abs(start - getStart(state.span));
  const [nearest] = annotation.text
    .find(step.words)
    .toSorted((first, second) => getDistance(first) - getDistance(second));
  const span = nearest ? [nearest] : savedState?.span;
  return span ? { ...rest, span } : null;
}

/**
 * Returns a step for each markable that differs, with the saved state as `before` and the local one as
 * `after`.
 */
export function getConflictingSteps(annotation: Annotation, rejectedEdit: RejectedEdit): Step[] {
  const lastSteps = new Map(
    rejectedEdit.edits.flatMap(({ steps }) => steps.map((step) => [annotation.getKey(step), step])),
  );
  return [...lastSteps.values()]
    .map((step) => ({
      level: step.level,
      id: step.id,
      before: annotation.getByAddress(step) ?? null,
      after:
        step.after && rejectedEdit.kind === "text corrected"
          ? relocateState(annotation, step, step.after)
          : step.after,
    }))
    .filter(({ before, after }) => !isSameState(before, after));
}
