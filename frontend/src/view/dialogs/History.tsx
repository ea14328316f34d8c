import { useEffect, useState } from "preact/hooks";
import { type EditorProps, Modal, formatPlural } from "../components.tsx";
import { describeStep } from "./describe.ts";
import type { HistoryEntry, HistoryPage, Step } from "../../model/wire.ts";

export function HistoryDialog({ editor }: EditorProps) {
  const { annotation, sync } = editor;
  const [history, setHistory] = useState<HistoryPage>();
  const [error, setError] = useState("");
  const runReportingErrors = (task: () => Promise<void>) =>
    void task().catch((cause: Error) => setError(`That did not work: ${cause.message}.`));

  const fetchPage = async (laterEdits: HistoryEntry[]) => {
    await sync.flush();
    const oldestVersion = laterEdits.at(-1)?.version;
    const nextPage = await sync.request<HistoryPage>(
      `history/${oldestVersion ? `?before=${oldestVersion}` : ""}`,
    );
    setHistory({ first: nextPage.first, edits: [...laterEdits, ...nextPage.edits] });
  };
  const loadNextPage = () => runReportingErrors(() => fetchPage(history?.edits ?? []));
  useEffect(loadNextPage, []);

  const restore = (version: number) =>
    runReportingErrors(async () => {
      const steps = await sync.request<Step[]>(`steps-back/?to=${version}`);
      await sync.refresh();
      if (sync.queue.length || sync.transientError)
        throw new Error("some edits are not saved yet, or the server cannot be reached");
      // A restore must not revert an edit that the list did not show.
      if (sync.version !== (history!.edits[0]?.version ?? history!.first)) {
        await fetchPage([]);
        throw new Error(
          "the annotation was edited elsewhere after this list was opened. The list now shows those edits",
        );
      }
      const isChanged = editor.applyChange((draft) => steps.forEach((step) => draft.write(step, step.after)));
      editor.dialog = null;
      editor.notice = isChanged
        ? `Restored: ${formatPlural(steps.length, "markable")} changed. Ctrl+Z undoes that.`
        : "It is in that state already.";
      editor.onChange();
    });

  const renderRestoreButton = (version: number) =>
    !editor.readOnly && (
      <button class="small" onClick={() => restore(version)}>
        Restore
      </button>
    );
  const isFullyLoaded = history && (history.edits.at(-1)?.version ?? 0) <= history.first + 1;
  return (
    <Modal editor={editor} title="History" wide>
      {error && (
        <p class="notice error" role="alert">
          {error}
        </p>
      )}
      {history?.edits.length === 0 && <p class="empty">Nothing has been edited yet.</p>}
      {history && history.edits.length > 0 && (
        <ol class="history">
          {history.edits.map(({ version, author, at: createdAt, steps, count }, index) => (
            <li key={version}>
              <span class="aside">
                {new Date(createdAt).toLocaleString()} · {author ?? "automatic"}
              </span>
              <span>
                {steps.map((step) => (
                  <span class="step">
                    <b dir="auto">{annotation.text.getSpanText((step.after ?? step.before)?.span ?? [])}</b>{" "}
                    {describeStep(annotation, step, steps)}
                  </span>
                ))}
                {count > steps.length && `and ${count - steps.length} more`}
              </span>
              {index > 0 ? renderRestoreButton(version) : <span class="badge">now</span>}
            </li>
          ))}
          {isFullyLoaded && (
            <li>
              <span />
              <span>As it began</span>
              {renderRestoreButton(history.first)}
            </li>
          )}
        </ol>
      )}
      {history && !isFullyLoaded && (
        <button class="small" onClick={loadNextPage}>
          Show earlier edits
        </button>
      )}
    </Modal>
  );
}
