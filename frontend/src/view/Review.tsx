/** The top of the panel while a lead adjudicates or a trainee practises. */
import { useState } from "preact/hooks";
import type { Annotation } from "../model/annotation.ts";
import { ANTECEDENT } from "../model/rules.ts";
import { type Span, getStart } from "../model/span.ts";
import type { AnnotatorChoice, Dispute } from "../model/wire.ts";
import {
  createHandler,
  type EditorProps,
  formatCount,
  SpanInContext,
  Key,
  formatPlural,
  createPreviewHandlers,
} from "./components.tsx";
import type { Adjudication } from "../control/adjudication.ts";
import { isCorrect, type Practice } from "../control/practice.ts";
import "../styles/review.css";

const MISSED_PAGE_SIZE = 10;

const quoteSpans = ({ text }: Annotation, spans: Span[], separator: string): string =>
  spans.map((span) => `“${text.getSpanText(span)}”`).join(separator);

/** One annotator's choice, with the parts that differ from another annotator's in bold. */
function ChoiceSummary({
  annotation,
  choice,
  dispute,
}: {
  annotation: Annotation;
  choice: AnnotatorChoice;
  dispute: Dispute;
}) {
  if (!choice.span) return <b>not marked</b>;
  const markedChoices = dispute.choices.filter(({ span }) => span);
  const isPronoun =
    annotation.rules.roles.function !== null && annotation.rules.roles.function in choice.values;
  const names = Object.keys(choice.values).filter(
    (name) => !(isPronoun && name === annotation.rules.roles.mention),
  );
  const formatters: ((annotatorChoice: AnnotatorChoice) => string)[] = [
    ({ span }) => (dispute.reasons.includes("span") ? quoteSpans(annotation, [span!], "") : ""),
    ...names.map(
      (name) => (annotatorChoice: AnnotatorChoice) =>
        annotatorChoice.values[name] ?? `no ${name.replaceAll("_", " ")}`,
    ),
    ({ antecedents }) => (antecedents.length ? `→ ${quoteSpans(annotation, antecedents, " + ")}` : ""),
    ({ chain, antecedents }) =>
      chain.length
        ? `with ${quoteSpans(annotation, chain, ", ")}`
        : dispute.reasons.includes("chain") && !antecedents.length
          ? "no earlier mention"
          : "",
  ];
  const visibleFormatters = formatters.filter((format) => format(choice));
  return (
    <>
      {visibleFormatters.map((format, index) => [
        index > 0 && " · ",
        markedChoices.every((annotatorChoice) => format(annotatorChoice) === format(choice)) ? (
          format(choice)
        ) : (
          <b>{format(choice)}</b>
        ),
      ])}
    </>
  );
}

function DisputePanel({ editor, adjudication }: EditorProps & { adjudication: Adjudication }) {
  const { annotation, readOnly } = editor;
  const { currentDispute, isChoosing, openDisputes, disputes } = adjudication;
  return (
    <section class="review" aria-label="Adjudication">
      <h2 class="row spread">
        <span>
          {openDisputes.length
            ? `${formatCount(openDisputes.length)} of ${formatPlural(disputes.length, "decision")} left`
            : "Everything is decided"}
        </span>
        {openDisputes.length > 0 && (
          <button class="value" onClick={createHandler(editor, () => adjudication.selectNextOpen(1))}>
            <Key name="↓" />
            next
          </button>
        )}
      </h2>
      {currentDispute && (
        <>
          <p class="row" data-dispute>
            <b class="words" dir="auto">
              {annotation.text.getSpanText(currentDispute.span)}
            </b>
            {adjudication.isDecided(currentDispute) ? (
              <span class="badge done">decided</span>
            ) : (
              currentDispute.changed && <span class="badge error">an annotator has changed this</span>
            )}
            {currentDispute.reasons.map((reason) => (
              <span class="badge">{reason}</span>
            ))}
          </p>
          {currentDispute.choices.map((choice, index) => (
            <button
              class="choice"
              disabled={readOnly}
              onClick={createHandler(editor, () => adjudication.acceptChoice(choice))}
              {...createPreviewHandlers(
                editor,
                choice.antecedents[0] ?? choice.chain[0] ?? choice.span ?? currentDispute.span,
              )}
            >
              {isChoosing && index < 9 && <Key name={String(index + 1)} />}
              <span>
                <span class="who">{choice.annotator}</span>{" "}
                {choice.unsure && <span class="badge note">not sure</span>}{" "}
                <ChoiceSummary {...{ annotation, choice }} dispute={currentDispute} />
                {choice.comment && (
                  <span class="comment" dir="auto">
                    {choice.comment}
                  </span>
                )}
              </span>
            </button>
          ))}
          {!readOnly && (
            <div class="tools">
              <button class="value" onClick={createHandler(editor, () => adjudication.keepGold())}>
                <Key name="Enter" />
                {editor.selected ? "keep gold" : "leave unmarked"}
              </button>
              <button class="value" onClick={createHandler(editor, () => adjudication.toggleDigitMode())}>
                <Key name="⇧A" />
                {isChoosing ? "link another" : "annotators"}
              </button>
            </div>
          )}
        </>
      )}
    </section>
  );
}

function PracticeFeedback({ editor, practice }: EditorProps & { practice: Practice }) {
  const { annotation, sync } = editor;
  const [visibleMissedCount, setVisibleMissedCount] = useState(MISSED_PAGE_SIZE);
  const { visibleAnswer, answers, missed, missedCount } = practice;
  const isComplete = sync.finished || (answers.length > 0 && !annotation.unfinished.size);
  const pronounCount = answers.length + (isComplete ? missedCount : 0);
  const goldLabels = visibleAnswer?.labels && Object.entries(visibleAnswer.labels);
  return (
    <section class="review" aria-label="Practice" aria-live="polite">
      <h2>
        {pronounCount
          ? `${isComplete ? "Your score" : "Practice"}: ${answers.filter(isCorrect).length} of ${formatPlural(pronounCount, "pronoun")} right`
          : "Practice"}
      </h2>
      {isComplete && (
        <p>
          {[...practice.score]
            .map(
              ([name, [correctCount, totalCount]]) =>
                `${name.replaceAll("_", " ")} ${correctCount} of ${totalCount}`,
            )
            .join(" · ")}
        </p>
      )}
      {isComplete && missedCount > 0 && (
        <p class="notice warning">
          You missed {formatPlural(missedCount, "pronoun")} of gold.{" "}
          {missed.length ? "Click one to see it in the text." : "Mark them, or finish to see which."}
        </p>
      )}
      {missed.slice(0, visibleMissedCount).map(({ span }) => (
        <button
          class="option"
          onClick={createHandler(editor, () => (editor.scrollTarget = getStart(span)))}
          {...createPreviewHandlers(editor, span)}
        >
          <span class="words">
            <SpanInContext annotation={annotation} span={span} words={3} />
          </span>
        </button>
      ))}
      {missed.length > visibleMissedCount && (
        <button class="small" onClick={() => setVisibleMissedCount(visibleMissedCount * 4)}>
          Show more
        </button>
      )}
      {visibleAnswer ? (
        <p
          class={`notice ${isCorrect(visibleAnswer) ? "success" : "error"}`}
          {...createPreviewHandlers(editor, visibleAnswer.span)}
        >
          <span dir="auto">{quoteSpans(annotation, [visibleAnswer.span], "")}</span>{" "}
          {isCorrect(visibleAnswer) ? "was right." : "was not right."} Gold:{" "}
          {goldLabels
            ? goldLabels.map(([name, value], index) => [
                index > 0 && " · ",
                visibleAnswer.right[name] === false ? <b>{value}</b> : value,
              ])
            : "not a pronoun"}
          {visibleAnswer.antecedents.length > 0 && [
            " → ",
            visibleAnswer.right[ANTECEDENT] === false ? (
              <b>{quoteSpans(annotation, visibleAnswer.antecedents, " + ")}</b>
            ) : (
              quoteSpans(annotation, visibleAnswer.antecedents, " + ")
            ),
          ]}
        </p>
      ) : (
        !isComplete && <p>After each pronoun you see the gold answer. Your first answer counts.</p>
      )}
    </section>
  );
}

export function Review({ editor }: EditorProps) {
  const { adjudication, practice } = editor;
  if (adjudication) return <DisputePanel editor={editor} adjudication={adjudication} />;
  return practice && <PracticeFeedback editor={editor} practice={practice} />;
}
