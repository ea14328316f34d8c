import { applySteps } from "../../changes/markables.ts";
import { setFinished } from "../../control/finish.ts";
import type { Annotation } from "../../model/annotation.ts";
import type { Step } from "../../model/wire.ts";
import { getConflictingSteps } from "../../saving/rejectedEdits.ts";
import type { RejectedEdit } from "../../saving/sync.ts";
import { createHandler, type EditorProps, SpanInContext, Modal, formatPlural } from "../components.tsx";
import { describeState } from "./describe.ts";

const MAX_VISIBLE_STEPS = 20;

function VersionTable({ annotation, step: { before, after } }: { annotation: Annotation; step: Step }) {
  const [saved, local] = [describeState(annotation, before), describeState(annotation, after)];
  const names = [...new Set([...local.keys(), ...saved.keys()])].filter(
    (name) => saved.get(name) !== local.get(name),
  );
  return (
    <table>
      <caption>
        <SpanInContext annotation={annotation} span={(before ?? after)!.span} />
      </caption>
      <thead>
        <tr>
          <td />
          <th>Yours, not saved</th>
          <th>Saved</th>
        </tr>
      </thead>
      <tbody>
        {names.map((name) => (
          <tr>
            <th scope="row">{name}</th>
            <td>{local.get(name) ?? (after ? "–" : "deleted")}</td>
            <td>{saved.get(name) ?? (before ? "–" : "not marked")}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function explainRejection({ kind, reason, blockingAddresses }: RejectedEdit): string {
  if (kind === "refused") return `The server refused your edit: ${reason}.`;
  if (kind === "finished")
    return "The document was finished, perhaps in another tab, before your edit arrived. Your edit is kept, and is saved if the document is reopened.";
  if (kind === "text corrected")
    return "The words of the document were corrected before your edits arrived. Check that they still fit.";
  if (blockingAddresses.length)
    return "Meanwhile an antecedent was deleted, or a link was made to what you deleted. Keeping yours leaves that link out.";
  return "This was changed elsewhere, perhaps in another tab, before your edit arrived.";
}

export function RejectedEditsDialog({ editor }: EditorProps) {
  const { annotation, sync } = editor;
  const [rejectedEdit] = sync.rejectedEdits;
  if (!rejectedEdit) return null;
  const steps = getConflictingSteps(annotation, rejectedEdit);
  const createResolveHandler = (keepsLocal: boolean) =>
    createHandler(editor, () => {
      // Queued before the rejected edits are removed, so that the storage always has one of the two.
      if (keepsLocal) editor.applyChange((draft) => applySteps(draft, steps));
      editor.dismissRejectedEdit(rejectedEdit);
      if (!sync.rejectedEdits.length) editor.dialog = null;
    });
  const isRefused = rejectedEdit.kind === "refused";
  return (
    <Modal editor={editor} title={isRefused ? "An edit was refused" : "Two versions"}>
      <p>{explainRejection(rejectedEdit)}</p>
      {steps.slice(0, MAX_VISIBLE_STEPS).map((step) => (
        <VersionTable annotation={annotation} step={step} />
      ))}
      {steps.length > MAX_VISIBLE_STEPS && (
        <p>And {formatPlural(steps.length - MAX_VISIBLE_STEPS, "more markable")}.</p>
      )}
      {!steps.length && (
        <p>
          The saved version now says the same as yours
          {rejectedEdit.kind === "text corrected" && ", or the words that you marked are gone"}.
        </p>
      )}
      <p class="row">
        {sync.finished && editor.config.mayFinish ? (
          <button onClick={() => void setFinished(editor, false)}>
            {rejectedEdit.kind === "finished" ? "Reopen and keep mine" : "Reopen"}
          </button>
        ) : (
          <button disabled={editor.readOnly} onClick={createResolveHandler(true)}>
            {isRefused ? "Try again" : "Keep mine"}
          </button>
        )}
        <button onClick={createResolveHandler(false)}>
          {isRefused ? "Discard my edit" : "Keep the saved one"}
        </button>
        {sync.rejectedEdits.length > 1 && (
          <span class="muted">{sync.rejectedEdits.length - 1} more after this</span>
        )}
      </p>
    </Modal>
  );
}
