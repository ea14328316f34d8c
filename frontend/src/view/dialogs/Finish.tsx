import { useState } from "preact/hooks";
import { setFinished } from "../../control/finish.ts";
import { getMissingLabels, getWarnings } from "../../model/checks.ts";
import type { Markable } from "../../model/wire.ts";
import {
  createHandler,
  type EditorProps,
  formatCount,
  SpanInContext,
  Modal,
  formatPlural,
} from "../components.tsx";

const PAGE_SIZE = 30;

function MarkableList({
  editor,
  title,
  markables,
  describe,
}: EditorProps & { title: string; markables: Markable[]; describe: (markable: Markable) => string }) {
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  if (!markables.length) return null;
  const createSelectHandler = (markable: Markable) =>
    createHandler(editor, () => ((editor.dialog = null), editor.select(markable)));
  return (
    <section>
      <h3>
        {title} <span class="badge">{formatCount(markables.length)}</span>
      </h3>
      {markables.slice(0, visibleCount).map((markable) => (
        <button class="option" onClick={createSelectHandler(markable)}>
          <span class="words">
            <SpanInContext annotation={editor.annotation} span={markable.span} />
          </span>
          <span class="aside">{describe(markable)}</span>
        </button>
      ))}
      {markables.length > visibleCount && (
        <button class="small" onClick={() => setVisibleCount(visibleCount * 4)}>
          Show more
        </button>
      )}
    </section>
  );
}

export function FinishDialog({ editor }: EditorProps) {
  const { annotation, config, sync } = editor;
  const unfinished = annotation.pronouns.filter((markable) => annotation.unfinished.has(markable));
  const withWarnings = annotation.pronouns.filter((markable) => getWarnings(annotation, markable).length);
  const flagged = annotation.mentions.filter(({ unsure, comment }) => unsure || comment);
  const canFinish = config.mayFinish && !sync.finished;
  // The server refuses gold with open decisions, and their number is unknown until the queue has loaded.
  const isLoading = config.review === "gold" && !editor.adjudication;
  const openDisputeCount = editor.adjudication?.openDisputes.length ?? 0;
  const isClean = !unfinished.length && !withWarnings.length && !openDisputeCount;
  return (
    <Modal editor={editor} title={canFinish ? "Finish" : "Checks"} wide>
      <p class="row spread">
        <span>
          {!unfinished.length && !withWarnings.length
            ? "Every pronoun is complete, and no link looks wrong."
            : `${formatPlural(unfinished.length, "pronoun")} to do, and ${formatPlural(withWarnings.length, "link")} to check.`}
        </span>
        {canFinish && !openDisputeCount && !isLoading && (
          <button
            class={isClean ? "primary" : undefined}
            autofocus={isClean}
            onClick={() => void setFinished(editor, true)}
          >
            {isClean ? "Finish now" : "Finish as it is"}
          </button>
        )}
      </p>
      {openDisputeCount > 0 && (
        <p class="notice warning">
          Gold cannot be finished with {formatPlural(openDisputeCount, "decision")} between annotators still
          open. Close this dialog, and ↓ goes to the next.
        </p>
      )}
      <MarkableList
        editor={editor}
        title="Links to check"
        markables={withWarnings}
        describe={(markable) => getWarnings(annotation, markable).join(" ")}
      />
      <MarkableList
        editor={editor}
        title="Still to do"
        markables={unfinished}
        describe={(markable) => `needs ${getMissingLabels(annotation, markable).join(", ")}`}
      />
      <MarkableList
        editor={editor}
        title="Flags and comments"
        markables={flagged}
        describe={({ unsure, comment }) => [unsure && "not sure", comment].filter(Boolean).join(": ")}
      />
    </Modal>
  );
}
