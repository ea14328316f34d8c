/** The two searches: for words in the text, and for a distant antecedent. */
import { canLink, type SearchResult, searchAntecedents } from "../model/candidates.ts";
import { bisect, getStart } from "../model/span.ts";
import { linkTo } from "./actions.ts";
import type { Editor } from "./editor.ts";

export interface Search {
  kind: "text" | "antecedent";
  query: string;
  /** In text order for a text search; by rank for an antecedent search. */
  results: SearchResult[];
  activeIndex: number;
}

export function startSearch(editor: Editor, kind: Search["kind"]): void {
  const { annotation, selected } = editor;
  if (kind === "antecedent" && (!selected || editor.readOnly || !canLink(annotation, selected))) return;
  editor.selectedRange = editor.pickerPosition = null;
  editor.search = { kind, query: "", results: [], activeIndex: 0 };
  setQuery(editor, "");
}

export function setQuery(editor: Editor, query: string): void {
  const { annotation, search, selected } = editor;
  if (!search) return;
  search.query = query;
  if (search.kind === "antecedent") {
    search.results = selected ? searchAntecedents(annotation, selected, query, editor.candidates) : [];
    search.activeIndex = 0;
    return;
  }
  search.results = annotation.text.find(query).map((match) => ({ span: [match] }));
  search.activeIndex = bisect(
    search.results,
    ({ span }) => getStart(span) < (selected ? getStart(selected.span) : 0),
  );
  stepSearch(editor, 0);
}

export function stepSearch(editor: Editor, offset: number): void {
  const { search } = editor;
  if (!search?.results.length) return;
  search.activeIndex = (search.activeIndex + offset + search.results.length) % search.results.length;
  editor.scrollTarget = getStart(search.results[search.activeIndex]!.span);
}

/** Links the result at `index` in an antecedent search; selects it in a text search. */
export function acceptResult(editor: Editor, index: number, { part = false } = {}): void {
  const { annotation, search } = editor;
  const result = search?.results[index];
  if (!search || !result) return;
  if (search.kind === "antecedent") return linkTo(editor, result, { part });
  const [existing] = annotation.findBySpan(result.span);
  editor.search = null;
  if (existing) editor.select(existing);
  else editor.selectedRange = result.span[0]!;
}

export function endSearch(editor: Editor): void {
  if (editor.search?.kind === "antecedent" && editor.selected)
    editor.scrollTarget = getStart(editor.selected.span);
  editor.search = null;
}
