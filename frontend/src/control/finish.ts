import { RequestError } from "../saving/api.ts";
import type { Editor } from "./editor.ts";
import type { FinishRequest } from "../model/wire.ts";

/** Finishes the annotation once the server has every edit, or reopens it if `finished` is false. */
export async function setFinished(editor: Editor, finished: boolean): Promise<void> {
  const { sync } = editor;
  editor.dialog = null;
  editor.onChange();
  try {
    sync.loadStoredEdits();
    await sync.refresh();
    if (finished && (sync.queue.length || sync.rejectedEdits.length)) {
      editor.notice = "Not finished, because some edits are not saved yet.";
    } else {
      await sync.request("finish/", { finished } satisfies FinishRequest);
      sync.finished = finished;
      void sync.refresh();
    }
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    editor.notice = `Not ${finished ? "finished" : "reopened"}: ${error.message}.`;
  }
  editor.onChange();
}
