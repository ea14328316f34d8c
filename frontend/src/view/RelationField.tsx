import { useState } from "preact/hooks";
import { getRelatedMarkables, toggleRelated } from "../changes/relations.ts";
import type { Annotation } from "../model/annotation.ts";
import { getLevel } from "../model/markable.ts";
import { getStart } from "../model/span.ts";
import type { Attribute, Markable } from "../model/wire.ts";
import { createHandler, type EditorProps, SpanInContext, createPreviewHandlers } from "./components.tsx";

const MAX_VISIBLE_MATCHES = 6;

/** Returns the markables on the tokens that match `query`, nearest to `source` first. */
function findMatchingMarkables(annotation: Annotation, source: Markable, query: string): Markable[] {
  const getDistance = (position: number) => Math.abs(position - getStart(source.span));
  const positions = annotation.text
    .find(query)
    .map(([start]) => start)
    .toSorted((first, second) => getDistance(first) - getDistance(second));
  return [...new Set(positions.slice(0, 50).flatMap((position) => annotation.findCovering(position)))].filter(
    (markable) => markable !== source,
  );
}

/** A set or pointer other than coreference. */
export function RelationField({
  editor,
  markable,
  attribute,
}: EditorProps & { markable: Markable; attribute: Attribute }) {
  const { annotation, readOnly } = editor;
  const [query, setQuery] = useState("");
  const relatedMarkables = getRelatedMarkables(annotation, markable, attribute);
  const mayAdd =
    !readOnly && (!attribute.target_levels?.length || attribute.target_levels.includes(getLevel(markable)));
  const renderRow = (target: Markable, verb: string) => (
    <button
      class={`option${verb === "add" ? "" : " linked"}`}
      disabled={readOnly}
      {...createPreviewHandlers(editor, target.span)}
      onClick={createHandler(editor, () => {
        setQuery("");
        (document.activeElement as HTMLElement).blur();
        editor.applyChange((draft) => toggleRelated(draft, markable, attribute, target));
      })}
    >
      <span class="words">
        <SpanInContext annotation={annotation} span={target.span} words={3} />
      </span>
      <span class="aside">{!readOnly && verb}</span>
    </button>
  );
  return (
    <section class="question links" aria-label={attribute.label}>
      <h3 class="name">{attribute.label}</h3>
      {relatedMarkables.map((target) => renderRow(target, "remove"))}
      {mayAdd && (
        <input
          dir="auto"
          aria-label={`Add to ${attribute.label}`}
          placeholder="Type a marked word"
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
      )}
      {mayAdd &&
        query &&
        findMatchingMarkables(annotation, markable, query)
          .filter((match) => !relatedMarkables.includes(match))
          .slice(0, MAX_VISIBLE_MATCHES)
          .map((target) => renderRow(target, "add"))}
    </section>
  );
}
