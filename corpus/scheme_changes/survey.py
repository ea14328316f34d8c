"""What a change of scheme does to markables, computed once for each class of equivalent markables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from corpus.document import Document, Tokens
from corpus.excerpt import build_excerpt
from corpus.markable import Markable
from corpus.rules import Rules
from corpus.scheme import Scheme
from corpus.scheme_changes.effects import Cause, Choices, Effect, EffectExample, Effects, Transition
from corpus.scheme_changes.mapping import Usage, allows_value, group_attributes_by_name

MAX_EXAMPLES = 3

# Pronouns, and complete ones.
ProgressCounts = tuple[int, int]
# Identifies an `Effect` by its level, usage and cause.
EffectKey = tuple[str, Usage, Cause]


@dataclass(frozen=True, eq=False)
class MappingResult:
    """What the change does to a markable. Equivalent markables share one instance."""

    is_mapped: bool
    # Each row that it counts in, and whether its value is blocked.
    rows: dict[EffectKey, bool]
    before: ProgressCounts
    after: ProgressCounts


class Survey:
    def __init__(
        self, old: Scheme, new: Scheme, changes: list[Transition], choices: dict[str, Choices]
    ) -> None:
        """`choices` is by level. Raises InputError if one is impossible."""
        self.old, self.new = old, new
        self._levels = {
            change.old.name: _LevelSurvey(change, choices.get(change.old.name, {})) for change in changes
        }
        self.mappings = [level.mapping for level in self._levels.values()]
        attributes = [attribute for level in (*old.levels, *new.levels) for attribute in level.attributes]
        self._forms = {form for attribute in attributes for form in attribute.forms}
        self._forms.update(old.rules.roles.pronoun_forms, new.rules.roles.pronoun_forms)
        nominal = {attribute.name.lower() for attribute in attributes if attribute.kind == "nominal"}
        targets = [entry for mapping in self.mappings for entry in mapping.targets]
        # Of any other value, such as a link or free text, only presence matters.
        self._value_sensitive_names = nominal | {
            usage.name for usage, target in targets if usage.value or target.name in nominal
        }
        self._results_cache: dict[tuple[object, ...], MappingResult] = {}
        self._examples: dict[EffectKey, list[EffectExample]] = {}

    def get_result(self, markable: Markable, tokens: Tokens) -> MappingResult:
        form, values = tokens.get_form(markable.span), markable.values
        value_keys: Iterable[object] = values.items()
        if not self._value_sensitive_names.issuperset(values):
            value_keys = [
                (name, value)
                if name in self._value_sensitive_names
                else (name, bool(value), bool(markable.get_relation(name)))
                for name, value in values.items()
            ]
        known_form = form if form in self._forms else None
        cache_key = (
            markable.level,
            known_form,
            markable.certain,
            tuple(markable.origins.items()),
            *value_keys,
        )
        return self._results_cache.get(cache_key) or self._results_cache.setdefault(
            cache_key, self._compute_result(markable, form)
        )

    def _compute_result(self, markable: Markable, form: str) -> MappingResult:
        after, rows = markable, {}
        if level := self._levels.get(markable.level):
            after = level.mapping.apply(markable, form)
            for usage, cause in level.find_causes(markable, after, form).items():
                rows[markable.level, usage, cause] = level.mapping.is_blocked(markable, form, usage)
        return MappingResult(
            is_mapped=after is not markable,
            rows=rows,
            before=_count_markable(self.old.rules, markable, form),
            after=_count_markable(self.new.rules, after, form),
        )

    def count_results(
        self, location: str, document: Document, results: Sequence[MappingResult]
    ) -> Counter[MappingResult]:
        """Count the `results` of one annotation's markables, given in their order, and collect examples."""
        tally = Counter(results)
        for row in {row for result in tally for row in result.rows}:
            examples = self._examples.setdefault(row, [])
            for markable, result in zip(document.markables, results, strict=True):
                if len(examples) == MAX_EXAMPLES:
                    break
                if row in result.rows:
                    pieces = build_excerpt(document.tokens, markable.span)
                    if all(pieces != example.pieces for example in examples):
                        examples.append(EffectExample(location, document.language, pieces))
        return tally

    def compute_effects(self, tallies: Iterable[Counter[MappingResult]]) -> Effects:
        """Return the effects over all annotations, from the `tallies` of `count_results`."""
        total: Counter[MappingResult] = Counter()
        annotations: Counter[EffectKey] = Counter()
        for tally in tallies:
            total.update(tally)
            annotations.update({row for result in tally for row in result.rows})
        rows = {
            row: Effect(*row, annotations=annotation_count, examples=self._examples[row])
            for row, annotation_count in annotations.items()
        }
        for result, count in total.items():
            for row, is_blocked in result.rows.items():
                rows[row].count += count
                rows[row].blocked += count * is_blocked
        before = _sum_counts((result.before, count) for result, count in total.items())
        return Effects([rows[row] for row in sorted(rows)], before, sum_new_counts(total))


def sum_new_counts(tally: Counter[MappingResult]) -> ProgressCounts:
    return _sum_counts((result.after, count) for result, count in tally.items())


def _sum_counts(weighted_counts: Iterable[tuple[ProgressCounts, int]]) -> ProgressCounts:
    pronouns = complete = 0
    for counts, weight in weighted_counts:
        pronouns += counts[0] * weight
        complete += counts[1] * weight
    return pronouns, complete


def _count_markable(rules: Rules, markable: Markable, form: str) -> ProgressCounts:
    return (
        (1, int(not rules.get_missing_names(markable, form))) if rules.is_pronoun(markable, form) else (0, 0)
    )


class _LevelSurvey:
    def __init__(self, transition: Transition, choices: Choices) -> None:
        self.suggested = transition.suggest_targets()
        self.mapping = transition.build_mapping(choices)
        self.rules = Rules(transition.new)
        self.old, self.new = (
            group_attributes_by_name(transition.old),
            group_attributes_by_name(transition.new),
        )

    def find_causes(self, markable: Markable, mapped: Markable, form: str) -> dict[Usage, Cause]:
        before = self.mapping.rules.get_applicable_attributes(markable, form)
        after = self.rules.get_applicable_attributes(mapped, form)
        causes: dict[Usage, Cause] = {}
        for name, usage in self.mapping.get_usages(markable, form).items():
            kinds = {
                attribute.kind for attribute in self.old.get(name, []) if allows_value(attribute, usage.value)
            }
            successor_attributes = [
                attribute
                for attribute in self.new.get(name, [])
                if attribute.kind in kinds and allows_value(attribute, usage.value)
            ]
            is_empty = self.mapping.is_empty_usage(markable, usage)
            if usage.implied:
                values = after[name].values if name in after else ()
                has_new_default = values and values[0].name.lower() != usage.value
                was_renamed = replace(usage, implied=False) in self.suggested
                if usage in self.suggested or (has_new_default and not was_renamed):
                    causes[usage] = "default"
            elif usage in self.suggested:
                if not is_empty:
                    causes[usage] = "renamed"
            elif not kinds or is_empty:
                continue
            elif not successor_attributes:
                causes[usage] = "removed"
            elif (
                name in before
                and allows_value(before[name], usage.value)
                and after.get(name) not in successor_attributes
            ):
                causes[usage] = "inapplicable"
        successors = {target.name for usage, target in self.suggested.items() if usage.name in before}
        for name, attribute in after.items():
            is_new = name not in before and name not in successors and not mapped.values.get(name)
            if is_new and attribute.kind == "nominal" and attribute.values:
                causes[Usage(attribute.id, name, attribute.values[0].name.lower(), implied=True)] = "asked"
        return causes
