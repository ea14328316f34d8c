import { useLayoutEffect, useRef } from "preact/hooks";
import { isLinked } from "../changes/linking.ts";
import { getNextAlternative } from "../changes/markables.ts";
import {
  cycleSpan,
  getSuggestedAntecedent,
  copyLastLink,
  linkTo,
  getNoAntecedentChoice,
  setValue,
  getActiveMarkable,
  clearLinkOrFunction,
} from "../control/actions.ts";
import { setQuery, startSearch, acceptResult } from "../control/search.ts";
import {
  canLink,
  type SearchResult,
  findLastCompatiblePronoun,
  takesAntecedent,
} from "../model/candidates.ts";
import { getAntecedents, getChain } from "../model/links.ts";
import { PEER_LINKED_FUNCTIONS, NO_EXPLICIT_ANTECEDENT, SPLIT } from "../model/roles.ts";
import { ANTECEDENT } from "../model/rules.ts";
import { type Span, getStart } from "../model/span.ts";
import type { Markable } from "../model/wire.ts";
import {
  createHandler,
  type EditorProps,
  SpanInContext,
  Key,
  formatPlural,
  createPreviewHandlers,
} from "./components.tsx";

interface LinksProps extends EditorProps {
  markable: Markable;
}

/** Returns the distance from the markable to `span` in sentences, as a label. */
function formatDistance({ editor: { annotation }, markable }: LinksProps, span: Span): string {
  const sentenceOffset =
    annotation.text.getSentenceIndex(getStart(span)) -
    annotation.text.getSentenceIndex(getStart(markable.span));
  return sentenceOffset
    ? `${sentenceOffset < 0 ? "↑" : "↓"}${Math.abs(sentenceOffset)}`
    : getStart(span) > getStart(markable.span)
      ? "later"
      : "";
}

function NumberedResults({
  results,
  onAccept,
  activeIndex,
  ...props
}: LinksProps & {
  results: SearchResult[];
  activeIndex?: number;
  onAccept: (index: number, part: boolean) => void;
}) {
  const { editor } = props;
  const suggested = getSuggestedAntecedent(editor);
  return results.map(({ span, markable }, index) => (
    <button
      class={`option${index === activeIndex ? " current" : ""}${markable && markable === suggested ? " suggested" : ""}`}
      onClick={createHandler(editor, (event: MouseEvent) => onAccept(index, event.shiftKey))}
      {...createPreviewHandlers(editor, span)}
    >
      <Key name={String(index + 1)} />
      {markable && editor.annotation.isPronoun(markable) ? (
        <span class="words">
          <SpanInContext annotation={editor.annotation} span={span} words={3} />
        </span>
      ) : (
        <span class="words" dir="auto">
          {editor.annotation.text.abbreviateSpan(span, 36)}
        </span>
      )}
      <span class="aside">
        {!markable && "new "}
        {formatDistance(props, span)}
      </span>
    </button>
  ));
}

function AntecedentSearch(props: LinksProps) {
  const { editor } = props;
  const { query, results, activeIndex } = editor.search!;
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current!.focus(), []);
  return (
    <>
      <input
        ref={input}
        class="search"
        dir="auto"
        aria-label="Search for an antecedent"
        placeholder="Type a word, then Enter or a digit"
        value={query}
        onInput={createHandler(editor, (event: Event) =>
          setQuery(editor, (event.target as HTMLInputElement).value),
        )}
      />
      <NumberedResults
        {...props}
        results={results}
        activeIndex={activeIndex}
        onAccept={(index, part) => acceptResult(editor, index, { part })}
      />
      {!results.length && query && <p class="hint">No word of the text begins like that.</p>}
    </>
  );
}

function AntecedentChoices(props: LinksProps) {
  const { editor, markable } = props;
  const { annotation } = editor;
  const results = editor.candidates.map((candidate) => ({ markable: candidate, span: candidate.span }));
  const lastPronoun = findLastCompatiblePronoun(annotation, markable);
  const lastAntecedentSpans = lastPronoun
    ? getAntecedents(annotation, lastPronoun).map(({ span }) => span)
    : [];
  const noAntecedentChoice = getNoAntecedentChoice(editor);
  return (
    <>
      {lastPronoun && (
        <button
          class="option"
          onClick={createHandler(editor, () => copyLastLink(editor))}
          {...createPreviewHandlers(
            editor,
            lastAntecedentSpans.length ? lastAntecedentSpans.flat() : lastPronoun.span,
          )}
        >
          <Key name="Space" />
          <span class="words" dir="auto">
            {lastAntecedentSpans.map((span) => annotation.text.getSpanText(span)).join(" + ") ||
              "the same chain"}
          </span>
          <span class="aside">
            as last “{annotation.text.getSpanText(lastPronoun.span)}”{" "}
            {formatDistance(props, lastAntecedentSpans[0] ?? lastPronoun.span)}
          </span>
        </button>
      )}
      <NumberedResults
        {...props}
        results={results}
        onAccept={(index, part) => linkTo(editor, results[index]!, { part })}
      />
      <div class="values">
        <button class="value" onClick={createHandler(editor, () => startSearch(editor, "antecedent"))}>
          <Key name="0" />
          search
        </button>
        {noAntecedentChoice?.value.key && (
          <button
            class="value"
            title={noAntecedentChoice.value.help}
            onClick={createHandler(editor, () => setValue(editor, noAntecedentChoice))}
          >
            <Key name={noAntecedentChoice.value.key.toUpperCase()} />
            no explicit one
          </button>
        )}
      </div>
    </>
  );
}

/** The selected markable's antecedents and chain, or the controls to link it. */
export function Links(props: LinksProps) {
  const { editor, markable } = props;
  const { annotation, readOnly } = editor;
  const antecedents = getAntecedents(annotation, markable);
  const chain = getChain(annotation, markable);
  const isPeer =
    PEER_LINKED_FUNCTIONS.includes(annotation.getFunctionRole(markable) ?? "") &&
    canLink(annotation, markable);
  const hasNoExplicitAntecedent = annotation.getLabelRole(markable, SPLIT) === NO_EXPLICIT_ANTECEDENT;
  const isSearching = editor.search?.kind === "antecedent";
  const showsChoices =
    !readOnly &&
    (isPeer || takesAntecedent(annotation, markable)) &&
    !antecedents.length &&
    !hasNoExplicitAntecedent &&
    !(isPeer && chain.length > 1);
  const isMissing = annotation.getMissingNames(markable).includes(ANTECEDENT);
  if (!showsChoices && !isSearching && !antecedents.length && !hasNoExplicitAntecedent && chain.length < 2)
    return null;
  const activeMarkable = getActiveMarkable(editor);
  return (
    <section class={`question links${isMissing ? " needed" : ""}`} aria-label="Antecedent">
      <h3 class="name">
        {isPeer
          ? "Same referent as"
          : antecedents.length > 1
            ? "Antecedents"
            : antecedents.length || showsChoices || hasNoExplicitAntecedent
              ? "Antecedent"
              : "Chain"}
        {isMissing && <span class="asks">needed</span>}
      </h3>
      {antecedents.map(({ span }) => (
        <button
          class="option linked"
          title="Show it in the text"
          onClick={createHandler(editor, () => (editor.scrollTarget = getStart(span)))}
        >
          <SpanInContext annotation={annotation} span={span} words={4} />
          <span class="aside">{formatDistance(props, span)}</span>
        </button>
      ))}
      {hasNoExplicitAntecedent && <p class="hint">No explicit antecedent.</p>}
      {isSearching ? <AntecedentSearch {...props} /> : showsChoices && <AntecedentChoices {...props} />}
      {!isSearching && (chain.length > 1 || isLinked(editor, markable)) && (
        <div class="values">
          {!readOnly &&
            antecedents.some((antecedent) => antecedent.markable === activeMarkable) &&
            getNextAlternative(activeMarkable!, 1) && (
              <button class="value" onClick={createHandler(editor, () => cycleSpan(editor, 1))}>
                <Key name="W" />
                other span
              </button>
            )}
          {!readOnly && isLinked(editor, markable) && (
            <button class="value" onClick={createHandler(editor, () => clearLinkOrFunction(editor))}>
              <Key name="⌫" />
              unlink
            </button>
          )}
          {chain.length > 1 && (
            <button class="value" onClick={createHandler(editor, () => (editor.dialog = "chains"))}>
              <Key name="⇧L" />
              chain of {formatPlural(chain.length, "mention")}
            </button>
          )}
        </div>
      )}
    </section>
  );
}
