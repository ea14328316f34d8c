import { describe, expect, test } from "vitest";
import { applySteps } from "../src/changes/markables.ts";
import type { Editor } from "../src/control/editor.ts";
import { setFinished } from "../src/control/finish.ts";
import { beginTextEdit, commitTextEdit, getStoredText } from "../src/control/textEdit.ts";
import { isSameState } from "../src/model/markable.ts";
import type { ChangedMarkable, EditorContent, StoredState, Markable } from "../src/model/wire.ts";
import { Practice } from "../src/control/practice.ts";
import { RequestError, type RequestFunction } from "../src/saving/api.ts";
import type { KeyValueStorage } from "../src/saving/outbox.ts";
import { getConflictingSteps } from "../src/saving/rejectedEdits.ts";
import { buildContent, createEditor, pressKeys } from "./headlessEditor.ts";
import { createRandomInt } from "./random.ts";
import { buildFixture } from "./fixtures.ts";

const TEXT = "[John] met [Mary] . *They talked . *He asked , *she answered .";

class MemoryStorage implements KeyValueStorage {
  readonly items = new Map<string, string>();
  getItem = (key: string) => this.items.get(key) ?? null;
  setItem = (key: string, value: string) => void this.items.set(key, value);
  removeItem = (key: string) => void this.items.delete(key);
  key = (index: number) => [...this.items.keys()][index] ?? null;
  get length() {
    return this.items.size;
  }
}

/** The protocol of annotator/annotations/views/endpoints.py, with fault injection. */
class FakeServer {
  content!: EditorContent;
  rows = new Map<string, ChangedMarkable & { version: number }>();
  versionsByEditId = new Map<string, number>();
  getFault: (path: string, body: string) => number | "lost response" | undefined = () => undefined;
  readonly storage = new MemoryStorage();

  constructor() {
    this.replaceContent(buildContent(buildFixture(TEXT)));
  }

  replaceContent(content: EditorContent): void {
    this.content = content;
    this.rows = new Map(
      content.markables.map((state) => [
        state.id,
        { level: "coref", id: state.id, state, revision: content.revision, version: 0 },
      ]),
    );
  }

  getContentSince(version: number): EditorContent {
    return structuredClone({
      ...this.content,
      changed: [...this.rows.values()].filter((row) => row.version > version),
    });
  }

  readonly request = (async (
    path: string,
    body?: { id: string; changes: (StoredState & { seen: string | null })[] },
  ) => {
    const fault = this.getFault(path, JSON.stringify(body ?? ""));
    if (typeof fault === "number") throw new RequestError(fault, { detail: "no" });
    if (!body) return this.getContentSince(Number(path.split("since=")[1] ?? 0));
    if (!this.versionsByEditId.has(body.id)) {
      if (this.content.finished || !path.endsWith(this.content.basis)) throw new RequestError(412);
      const getStoredState = ({ level, id }: StoredState) =>
        this.rows.get(id) ?? { level, id, state: null, revision: null };
      const stale = body.changes.filter(
        (change) =>
          getStoredState(change).revision !== change.seen &&
          !isSameState(getStoredState(change).state, change.state),
      );
      if (stale.length) throw new RequestError(409, { current: stale.map(getStoredState) });
      const version = ++this.content.version;
      for (const { level, id, state } of body.changes)
        this.rows.set(id, { level, id, state, revision: body.id, version });
      this.versionsByEditId.set(body.id, version);
    }
    if (fault) throw new RequestError(0);
    return { version: this.versionsByEditId.get(body.id) };
  }) as RequestFunction;

  openEditor(): Editor {
    return createEditor(this.getContentSince(0), this.request, this.storage);
  }

  getFunctions(): (string | undefined)[] {
    return ["They", "He", "she"].map((id) => this.rows.get(id)?.state?.values?.type);
  }
}

function keepLocalVersion(editor: Editor): void {
  const rejectedEdit = editor.sync.rejectedEdits[0]!;
  editor.applyChange((draft) => applySteps(draft, getConflictingSteps(editor.annotation, rejectedEdit)));
  editor.dismissRejectedEdit(rejectedEdit);
}

test("an edit whose response was lost applies once, and does not hide a later one", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  const otherTab = server.openEditor();
  server.getFault = () => "lost response";
  pressKeys(tab, "p");
  await tab.sync.flush();
  server.getFault = () => undefined;
  await otherTab.sync.refresh();
  pressKeys(otherTab, "e");
  await otherTab.sync.flush();
  const reloaded = server.openEditor();
  await reloaded.sync.flush();
  expect([
    server.content.version,
    reloaded.annotation.get("They")!.values!.type,
    server.storage.length,
  ]).toEqual([2, "event", 0]);
});

test("an edit past the rate limit stays queued, however often it gets status 429", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  server.getFault = () => 429;
  pressKeys(tab, "p");
  for (let round = 0; round < 5; round++) await tab.sync.flush();
  expect([tab.sync.transientError, tab.sync.queue.length, tab.sync.rejectedEdits]).toEqual(["busy", 1, []]);
  server.getFault = () => undefined;
  await tab.sync.flush();
  expect([tab.sync.transientError, server.getFunctions()[0]]).toEqual([null, "pleonastic"]);
});

test("a conflict rejects the dependent edits, and no others", async () => {
  const server = new FakeServer();
  const [firstTab, secondTab] = [server.openEditor(), server.openEditor()];
  pressKeys(firstTab, "p");
  await firstTab.sync.flush();
  pressKeys(secondTab, "1 l e");
  await secondTab.sync.flush();
  expect([server.getFunctions(), secondTab.sync.rejectedEdits[0]!.edits.length, secondTab.dialog]).toEqual([
    ["pleonastic", "event", "none"],
    2,
    "rejectedEdits",
  ]);
  keepLocalVersion(secondTab);
  await secondTab.sync.flush();
  expect(server.rows.get("They")!.state!.values).toMatchObject({ type: "anaphoric", agreement: "plural" });
  expect(server.storage.length).toBe(0);
});

test("undo does not silently overwrite what another tab did since", async () => {
  const server = new FakeServer();
  const [firstTab, secondTab] = [server.openEditor(), server.openEditor()];
  pressKeys(firstTab, "p");
  await firstTab.sync.flush();
  await secondTab.sync.refresh();
  pressKeys(secondTab, "e");
  await secondTab.sync.flush();
  await firstTab.sync.refresh();
  firstTab.undo();
  await firstTab.sync.flush();
  expect([server.getFunctions()[0], firstTab.sync.rejectedEdits.length]).toEqual(["event", 1]);
});

test.each([400, 413, 500])(
  "an edit with status %i is rejected, stays stored, and does not block the queue",
  async (status) => {
    const server = new FakeServer();
    const tab = server.openEditor();
    server.getFault = (_, body) => (body.includes("pleonastic") ? status : undefined);
    pressKeys(tab, "p e");
    for (let attempt = 0; attempt < 3; attempt++) await tab.sync.flush();
    expect([server.getFunctions(), tab.sync.rejectedEdits[0]!.kind, server.storage.length]).toEqual([
      ["none", "event", "none"],
      "refused",
      1,
    ]);
    expect(tab.annotation.get("They")!.values!.type).toBe("none");
  },
);

test("pending edits apply to a replaced annotation where it has not changed", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  const changed = buildFixture(TEXT, undefined, { He: { values: { type: "anaphoric" } } });
  server.replaceContent(buildContent({ ...changed, basis: "second", revision: "1", version: 1 }));
  pressKeys(tab, "p e p");
  await tab.sync.flush();
  expect([server.getFunctions(), tab.sync.rejectedEdits.length]).toEqual([
    ["pleonastic", "anaphoric", "pleonastic"],
    1,
  ]);
});

test("after the tokens are corrected, pending edits are shown and relocated", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  server.replaceContent(
    buildContent({
      ...buildFixture(`Yes , ${TEXT}`),
      basis: "second",
      revision: "1",
      version: 1,
      digest: "other",
    }),
  );
  pressKeys(tab, "p");
  tab.selectedRange = [5, 6];
  pressKeys(tab, "3");
  await tab.sync.flush();
  expect(server.versionsByEditId.size).toBe(0);
  keepLocalVersion(tab);
  await tab.sync.flush();
  const stored = [...server.rows.values()]
    .filter(({ version }) => version)
    .map(({ state }) => tab.annotation.text.getSpanText(state!.span));
  expect([stored, server.getFunctions()[0]]).toEqual([["They", "talked"], "pleonastic"]);
});

test("full storage is reported, and the edit is still sent", async () => {
  const server = new FakeServer();
  server.storage.setItem = () => {
    throw new DOMException("full", "QuotaExceededError");
  };
  const tab = server.openEditor();
  pressKeys(tab, "p");
  expect(tab.sync.outbox.isDurable).toBe(false);
  await tab.sync.flush();
  expect([tab.sync.outbox.isDurable, server.getFunctions()[0]]).toEqual([true, "pleonastic"]);
});

test("under any mix of faults and reloads, the server ends with what the screen showed", async () => {
  const keys = "a p e 1 2 i l q x Shift+1 ArrowLeft ArrowRight Backspace Ctrl+Z".split(" ");
  const faults = [0, 401, 503, "lost response", undefined, undefined] as const;
  for (let seed = 0; seed < 40; seed++) {
    const randomInt = createRandomInt(seed);
    const server = new FakeServer();
    let tab = server.openEditor();
    server.getFault = () => faults[randomInt(faults.length)];
    for (let count = 0; count < 40; count++) {
      pressKeys(tab, keys[randomInt(keys.length)]!);
      if (randomInt(4) === 0) await tab.sync.refresh();
      if (randomInt(10) === 0) {
        const displayed = [...tab.annotation.mentions];
        await tab.sync.flush();
        tab = server.openEditor();
        expect(tab.annotation.mentions).toEqual(displayed);
      }
    }
    const displayed: Markable[] = [...tab.annotation.mentions];
    server.getFault = () => undefined;
    await tab.sync.flush();
    await tab.sync.refresh();
    expect([
      server.openEditor().annotation.mentions,
      tab.annotation.mentions,
      tab.sync.rejectedEdits,
      server.storage.length,
    ]).toEqual([displayed, displayed, [], 0]);
  }
});

test.each([0, 401, 429, 503])(
  "edits made before a correction stay queued while the rebase request gets status %i",
  async (status) => {
    const server = new FakeServer();
    const tab = server.openEditor();
    server.replaceContent(
      buildContent({
        ...buildFixture(`Yes , ${TEXT}`),
        basis: "second",
        revision: "1",
        version: 1,
        digest: "other",
      }),
    );
    server.getFault = (path) => (path === "caught-up/" ? status : undefined);
    pressKeys(tab, "p");
    await tab.sync.flush();
    expect([tab.sync.queue.length, tab.sync.rejectedEdits, tab.canUndo]).toEqual([1, [], true]);
  },
);

test("while the server can be read but not written, the transient error stays set", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  server.getFault = (path) => (path.startsWith("edits/") ? 503 : undefined);
  pressKeys(tab, "p");
  await tab.sync.flush();
  const displayed = new Set();
  tab.onChange = () => void displayed.add(tab.sync.transientError);
  await tab.sync.refresh();
  expect([...displayed]).toEqual(["offline"]);
});

test("practice goes on giving feedback after the document is loaded again", async () => {
  const server = new FakeServer();
  const tab = server.openEditor();
  const practice = new Practice(tab);
  let requestCount = 0;
  server.getFault = (path) => void (requestCount += Number(path === "practice/"));
  pressKeys(tab, "p e");
  await tab.sync.flush();
  await practice.refresh();
  server.replaceContent(buildContent({ ...buildFixture(TEXT), basis: "second", revision: "3", version: 3 }));
  await tab.sync.refresh();
  tab.selectInitial(null, null);
  pressKeys(tab, "e p");
  await tab.sync.flush();
  await practice.refresh();
  expect(requestCount).toBe(2);
});

test("a conflict that is still open when the tokens change is relocated too", async () => {
  const server = new FakeServer();
  const [firstTab, secondTab] = [server.openEditor(), server.openEditor()];
  pressKeys(firstTab, "p");
  await firstTab.sync.flush();
  pressKeys(secondTab, "e");
  await secondTab.sync.flush();
  server.replaceContent(
    buildContent({
      ...buildFixture(`Yes , ${TEXT}`),
      basis: "second",
      revision: "2",
      version: 2,
      digest: "other",
    }),
  );
  server.getFault = (path) => (path === "caught-up/" ? 400 : undefined);
  await secondTab.sync.refresh();
  keepLocalVersion(secondTab);
  await secondTab.sync.flush();
  expect([
    secondTab.annotation.text.getSpanText(server.rows.get("They")!.state!.span),
    server.getFunctions()[0],
  ]).toEqual(["They", "event"]);
});

test("the dialog closes as soon as keys act on the text again", () => {
  const tab = createEditor(buildFixture(TEXT));
  const renderedDialogs: unknown[] = [];
  tab.dialog = "finish";
  tab.onChange = () => void renderedDialogs.push(tab.dialog);
  void setFinished(tab, true);
  expect(renderedDialogs).toEqual([null]);
});

test("a discarded edit leaves the undo stack, and an undecided one cannot be undone", async () => {
  const server = new FakeServer();
  const [firstTab, secondTab] = [server.openEditor(), server.openEditor()];
  pressKeys(firstTab, "p");
  await firstTab.sync.flush();
  pressKeys(secondTab, "e");
  await secondTab.sync.flush();
  secondTab.dialog = null;
  secondTab.undo();
  expect([secondTab.dialog, secondTab.sync.queue]).toEqual(["rejectedEdits", []]);
  secondTab.dismissRejectedEdit(secondTab.sync.rejectedEdits[0]!);
  expect([secondTab.canUndo, secondTab.canRedo, server.storage.length]).toEqual([false, false, 0]);
});

describe.each([
  ["a comment", null],
  ["a free-text value", "note"],
])("%s", (_, attributeName) => {
  /** Types in one tab, lets `interfere` act through another, and then saves. */
  async function typeDuring(interfere: (otherTab: Editor, server: FakeServer) => void) {
    const server = new FakeServer();
    const [tab, otherTab] = [server.openEditor(), server.openEditor()];
    beginTextEdit(tab, tab.selected!, attributeName).text = "mine";
    interfere(otherTab, server);
    await otherTab.sync.flush();
    await tab.sync.refresh();
    commitTextEdit(tab);
    await tab.sync.flush();
    const getSavedText = () => getStoredText(server.rows.get("They")!.state!, attributeName);
    return { server, tab, getSavedText, problemKinds: tab.sync.rejectedEdits.map(({ kind }) => kind) };
  }

  test("is a conflict if another tab has saved the same text field", async () => {
    const {
      server,
      tab,
      getSavedText,
      problemKinds: rejectionKinds,
    } = await typeDuring((otherTab) => {
      beginTextEdit(otherTab, otherTab.selected!, attributeName).text = "theirs";
      commitTextEdit(otherTab);
      pressKeys(otherTab, "p");
    });
    expect([getSavedText(), rejectionKinds]).toEqual(["theirs", ["conflict"]]);
    keepLocalVersion(tab);
    await tab.sync.flush();
    expect([getSavedText(), server.getFunctions()[0]]).toEqual(["mine", "pleonastic"]);
  });

  test("is saved beside another tab's change to another attribute", async () => {
    const {
      server,
      getSavedText,
      problemKinds: rejectionKinds,
    } = await typeDuring((otherTab) => pressKeys(otherTab, "p"));
    expect([getSavedText(), server.getFunctions()[0], rejectionKinds]).toEqual(["mine", "pleonastic", []]);
  });

  test("is a conflict if another tab has deleted the markable", async () => {
    const {
      server,
      tab,
      getSavedText,
      problemKinds: rejectionKinds,
    } = await typeDuring((otherTab) => pressKeys(otherTab, "x"));
    expect([server.rows.get("They")!.state, rejectionKinds]).toEqual([null, ["conflict"]]);
    keepLocalVersion(tab);
    await tab.sync.flush();
    expect(getSavedText()).toBe("mine");
  });

  test("is kept while the document is finished, and saved when it is reopened", async () => {
    const {
      server,
      tab,
      getSavedText,
      problemKinds: rejectionKinds,
    } = await typeDuring((_otherTab, { content }) => void (content.finished = true));
    expect([getSavedText(), rejectionKinds, tab.dialog, server.storage.length]).toEqual([
      "",
      ["finished"],
      "rejectedEdits",
      1,
    ]);
    server.content.finished = false;
    await tab.sync.refresh();
    expect([getSavedText(), tab.sync.rejectedEdits, tab.dialog, server.storage.length]).toEqual([
      "mine",
      [],
      null,
      0,
    ]);
  });
});

test("an edit queue stored by commit e6d78cc is shown and sent", async () => {
  const server = new FakeServer();
  const state = (type: string) =>
    `{"id":"They","level":"coref","span":[[4,5]],"values":{"mention":"pronoun","type":"${type}"}}`;
  const entry = (id: string, order: number, before: string, after: string, seen: string) =>
    `{"id":"${id}","order":${order},"digest":"words","steps":[{"level":"coref","id":"They","before":${state(before)},"after":${state(after)},"words":"They","seen":"${seen}"}]}`;
  server.storage.setItem(
    "parcor-edit:test:second-edit",
    entry("second-edit", 1700000000001, "event", "pleonastic", "first-edit"),
  );
  server.storage.setItem(
    "parcor-edit:test:first-edit",
    entry("first-edit", 1700000000000, "none", "event", "0"),
  );
  const tab = server.openEditor();
  expect(tab.annotation.get("They")!.values!.type).toBe("pleonastic");
  await tab.sync.flush();
  expect([[...server.versionsByEditId.keys()], server.getFunctions()[0], server.storage.length]).toEqual([
    ["first-edit", "second-edit"],
    "pleonastic",
    0,
  ]);
});
