"""A project's life in seeded random order, through the API. Every result must equal the model's."""

import json
import uuid
from collections import Counter
from copy import deepcopy
from itertools import count
from random import Random

import pytest
from django.db import transaction
from hypothesis import settings
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import add_document
from annotator.bin.models import BinEntry
from annotator.exchange.selectors import ExportSelection
from annotator.exchange.services import export_files
from annotator.operations.integrity_checks import find_problems
from annotator.schemes import changing
from annotator.schemes.proposals import AttributeChange, AttributeProposal, DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from corpus.markable import DECISIONS
from corpus.progress import ignore_progress
from corpus.scheme_changes.editing import build_attribute_draft
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens
from tests.support.project_model import GOLD, PRONOUN_COUNT, ModelAnnotation, ModelDocument, ModelProject

pytestmark = pytest.mark.slow

TOKENS = build_tokens("Ida met Tom and Eva .", "It rained , and she left .", "He saw it .")
PRONOUN_POSITIONS = (6, 10, 13, 15)
FIRST_PRONOUN_NUMBER = 10
TEXT_NAMES, ANNOTATOR_NAMES = ("north", "south"), ("first", "second")

LABELS = [("event", None), ("pleonastic", None), ("anaphoric", 1), ("anaphoric", 2)]
STEP_COUNT = 45


def build_starting_point(name):
    markables = [build_noun_phrase(1, (0, 1)), build_noun_phrase(2, (2, 3))]
    markables += [
        build_pronoun(number, position)
        for number, position in enumerate(PRONOUN_POSITIONS, FIRST_PRONOUN_NUMBER)
    ]
    return build_document(
        TOKENS, [replace(entry, origins={"mention": "automatic"}) for entry in markables], name=name
    )


def get_number(markable_id):
    return int(markable_id.removeprefix("markable_"))


class ProjectLifecycle:
    def __init__(self, project, clients, step_counts):
        self.project, self.clients, self.step_counts = project, clients, step_counts
        self.documents = {name: add_document(project, build_starting_point(name)) for name in TEXT_NAMES}
        built_in = project.schemes.get()
        self.scheme = add_scheme(project=project, language="en", name="ours", scheme=built_in.scheme)
        move = DocumentMove(
            built_in.digest + self.scheme.digest,
            self.scheme.pk,
            [entry.pk for entry in self.documents.values()],
        )
        changing.apply(MoveProposal(built_in, self.scheme, move))
        self.model = ModelProject({name: ModelDocument() for name in TEXT_NAMES}, set(ANNOTATOR_NAMES))
        self.user_ids = dict(project.memberships.values_list("user__username", "user"))
        self.value_names = {name: name for name in ("event", "pleonastic", "anaphoric")}
        self.numbers, self.relabellings = count(), []

    def request(self, method, path, content=None, *, user="lead", expected=(200, 204)):
        send = getattr(self.clients[user], method)
        response = send(path) if content is None else send(path, content, content_type="application/json")
        assert response.status_code in expected, response.text
        return response

    def get_annotation_id(self, text, name):
        annotations = Annotation.objects.filter(document=self.documents[text])
        return (
            (
                annotations.filter(kind="gold")
                if name == GOLD
                else annotations.filter(annotator__username=name)
            )
            .get()
            .pk
        )

    def get_work(self, text, name):
        document = self.model.documents[text]
        return None if document.is_deleted else document.annotations.get(name)

    def post_states(self, annotation_id, states, user):
        """`states` are by level and id, and each is a function of the current state."""
        path = f"/api/annotations/{annotation_id}/"
        rows = self.request("get", f"{path}markables/", user=user).json()["results"]
        current = {(row["state"].get("level", "coref"), row["state"]["id"]): row for row in rows}
        changes = [
            {
                "level": key[0],
                "id": key[1],
                "seen": row.get("revision"),
                "state": build_state(row.get("state")),
            }
            for key, build_state in states.items()
            for row in [current.get(key, {})]
        ]
        made_on = self.request("get", path, user=user).json()["made_on"]
        self.request(
            "post",
            f"{path}edits/",
            {"id": uuid.uuid4().hex, "changes": changes, "made_on": made_on},
            user=user,
        )

    def update_practice_flags(self, document, name, was_begun):
        work = document.annotations[name]
        if not work.is_begun:
            work.is_practice = work.was_edited_after_gold = False
        elif not was_begun:
            work.is_practice = document.is_used_for_practice and name not in document.gold.sources

    def begin_with_work_by_both(self, labels):
        for index, label in enumerate(labels[:7]):
            self.edit("north", ANNOTATOR_NAMES[index // PRONOUN_COUNT], index % PRONOUN_COUNT, label)
        self.edit("south", "first", 1, labels[7])

    def assign(self, text, name, is_primary):
        document, work = self.model.documents[text], self.get_work(text, name)
        if document.is_deleted or name not in self.model.members:
            return
        is_refused = bool(work and (work.is_set_aside or work.is_practice))
        member_id = self.project.memberships.get(user__username=name).pk
        content = {"project": self.project.pk, "documents": [self.documents[text].pk], "member": member_id}
        content["rank"] = "primary" if is_primary else "secondary"
        self.request("post", "/api/assignments/", content, expected=(400 if is_refused else 204,))
        self.request("patch", f"/api/projects/{self.project.pk}/", {"assigned_only": False})
        if not is_refused:
            document.assignees.add(name)
            document.primary = name if is_primary else None if document.primary == name else document.primary
            self.step_counts["assign"] += 1

    def edit(self, text, name, pronoun_index, label):
        document = self.model.documents[text]
        if document.is_deleted or name not in self.model.members:
            return
        work = document.annotations.setdefault(name, ModelAnnotation())
        annotation_id = self.request(
            "post", f"/api/documents/{self.documents[text].pk}/begin/", user=name
        ).json()["id"]
        if work.is_finished:
            return
        values = {"mention": "pronoun"} | ({"type": self.value_names[label[0]]} if label else {})
        if label and label[1]:
            values |= {"antecedent": f"markable_{label[1]}", "agreement": "singular", "position": "subject"}
        key = "coref", f"markable_{FIRST_PRONOUN_NUMBER + pronoun_index}"
        self.post_states(annotation_id, {key: lambda state: state | {"values": values}}, name)
        was_begun = work.is_begun
        work.labels = {
            index: entry for index, entry in (work.labels | {pronoun_index: label}).items() if entry
        }
        work.was_edited_after_gold |= work.saw_gold
        self.update_practice_flags(document, name, was_begun)

    def finish_or_reopen(self, text, name):
        if (work := self.get_work(text, name)) is None:
            return
        path, was_begun = f"/api/annotations/{self.get_annotation_id(text, name)}/", work.is_begun
        is_member = name in self.model.members
        if work.is_finished:
            is_done = is_member and not work.is_set_aside
            self.request("post", f"{path}reopen/", {"comment": "Again"}, expected=(200 if is_done else 400,))
        else:
            is_done = is_member
            self.request(
                "post", f"{path}finish/", {"finished": True}, user=name, expected=(200 if is_done else 404,)
            )
        if is_done:
            self.step_counts["reopen" if work.is_finished else "finish"] += 1
            work.is_finished = not work.is_finished
            self.update_practice_flags(self.model.documents[text], name, was_begun)

    def remove_or_add_member(self, name):
        if name not in self.model.members:
            self.project.memberships.create(user_id=self.user_ids[name])
            self.model.members.add(name)
            return
        self.request("delete", f"/api/members/{self.project.memberships.get(user__username=name).pk}/")
        self.model.members.remove(name)
        for document in self.model.get_documents().values():
            if not document.annotations.get(name, ModelAnnotation()).is_begun:
                document.assignees.discard(name)
                document.primary = None if document.primary == name else document.primary
        self.step_counts["remove member"] += 1

    def set_aside_or_bring_back(self, text, name):
        if work := self.get_work(text, name):
            work.is_set_aside = not work.is_set_aside
            path = f"/api/annotations/{self.get_annotation_id(text, name)}/set-aside/"
            self.request("post", path, {"set_aside": work.is_set_aside})
            self.step_counts["set aside" if work.is_set_aside else "bring back"] += 1

    def start_gold(self, text, names):
        sources = {name: work for name in names if (work := self.get_work(text, name)) and work.is_begun}
        if not sources or self.get_work(text, GOLD):
            return
        source_ids = [self.get_annotation_id(text, name) for name in sources]
        self.request("post", f"/api/documents/{self.documents[text].pk}/gold/", {"sources": source_ids})
        first, last = (sources[name].labels for name in (min(sources), max(sources)))
        agreed = {
            index: (function, antecedent if last[index][1] == antecedent else None)
            for index, (function, antecedent) in first.items()
            if index in last and last[index][0] == function
        }
        self.model.documents[text].annotations[GOLD] = ModelAnnotation(
            labels=agreed,
            sources=tuple(sources),
            needs_finishing=first != last,
            has_whole_sources=first == last and all(work.is_whole for work in sources.values()),
        )
        self.step_counts["merge gold" if first != last else "promote gold"] += 1

    def decide_and_finish_gold(self, text):
        gold = self.get_work(text, GOLD)
        if gold is None or gold.is_finished:
            return
        gold_id, name = self.get_annotation_id(text, GOLD), gold.sources[0]
        finish_path = f"/api/annotations/{gold_id}/finish/"
        sources = [self.get_work(text, source).labels for source in gold.sources]
        disputes = self.request("get", f"/annotations/{gold_id}/disputes/").json()["disputes"]
        disputed = {get_number(dispute["gold"]) - FIRST_PRONOUN_NUMBER: dispute for dispute in disputes}
        assert disputed.keys() >= {
            index for index in range(PRONOUN_COUNT) if sources[0].get(index) != sources[-1].get(index)
        }
        for index, dispute in disputed.items():
            self.request("post", finish_path, {"finished": True}, expected=(400,))
            path = f"/annotations/{gold_id}/proposal/?dispute={dispute['id']}&annotator={name}"
            decision = {"id": dispute["id"], "level": DECISIONS}
            changes = [
                *self.request("get", path).json()["changes"],
                decision | {"state": decision | {"span": dispute["span"]}},
            ]
            self.post_states(
                gold_id,
                {(entry["level"], entry["id"]): lambda _, state=entry["state"]: state for entry in changes},
                "lead",
            )
            gold.labels = {
                key: label for key, label in (gold.labels | {index: sources[0].get(index)}).items() if label
            }
        self.request("post", finish_path, {"finished": True})
        gold.is_finished = True
        self.step_counts["finish gold"] += 1

    def start_or_stop_practice(self, text):
        document = self.model.documents[text]
        if document.is_deleted or not (document.gold or document.is_training):
            return
        document.is_training = not document.is_training
        self.request(
            "patch", f"/api/texts/{self.documents[text].text_id}/", {"training": document.is_training}
        )

    def practise(self, pronoun_index, label):
        for text, document in self.model.get_documents().items():
            if not document.is_training:
                self.start_or_stop_practice(text)
            for name in (
                sorted(self.model.members - set(document.gold.sources))
                if document.is_used_for_practice
                else ()
            ):
                self.edit(text, name, pronoun_index, label)
                path = f"/annotations/{self.get_annotation_id(text, name)}/practice/"
                result = self.request("get", path, user=name).json()
                document.annotations[name].saw_gold |= bool(result["answers"] or result["missed"])
                self.step_counts["practise"] += 1

    def relabel(self, functions):
        old, new = functions
        expected = [
            (text, index)
            for text, document in self.model.get_documents().items()
            for index, (function, _) in (document.gold.labels.items() if document.gold else ())
            if function == old
        ]
        if not expected:
            return
        path = f"/api/projects/{self.project.pk}/relabel/?function={self.value_names[old]}"
        content = {"new_label": f"type={self.value_names[new]}", "selected": None}
        digest = self.request("post", path, content).json()["digest"]
        result = self.request("post", path, content | {"confirmed": digest}).json()
        assert len(result["changes"]) == len(expected)
        for text, index in expected:
            self.get_work(text, GOLD).labels[index] = new, None
        self.relabellings.append((result["relabelling"], old, new, expected))
        self.step_counts["relabel"] += 1

    def undo_relabelling(self, choice):
        if not self.relabellings:
            return
        index = choice % len(self.relabellings)
        relabelling_id, old, new, relabelled = self.relabellings[index]
        path = f"/api/projects/{self.project.pk}/relabellings/{relabelling_id}/undo/"
        if self.request("post", path, expected=(200, 400)).status_code == 400:
            return
        del self.relabellings[index]
        for text, pronoun_index in relabelled:
            labels = self.model.documents[text].annotations[GOLD].labels
            if labels.get(pronoun_index) == (new, None):
                labels[pronoun_index] = old, None
        self.step_counts["undo relabelling"] += 1

    def split_a_token(self, text):
        if self.model.documents[text].is_deleted:
            return
        path = f"/api/documents/{self.documents[text].pk}/"
        correction = {"type": "words", "start": 1, "end": 2, "words": ["once", "met"]}
        self.request(
            "post",
            f"{path}corrections/",
            {"seen": self.request("get", path).json()["tokens_digest"], "correction": correction},
        )
        self.model.documents[text].extra_token_count += 1
        self.step_counts["correct"] += 1

    def rename_a_function(self, function):
        self.scheme.refresh_from_db()
        draft, new_name = (
            build_attribute_draft(self.scheme.scheme.rules.level, 1),
            f"function{next(self.numbers)}",
        )
        values = [
            replace(value, name=new_name) if value.name == self.value_names[function] else value
            for value in draft.values
        ]
        changing.apply(
            AttributeProposal(
                self.scheme, AttributeChange(self.scheme.digest, 1, replace(draft, values=values))
            )
        )
        self.value_names[function] = new_name
        self.step_counts["change the scheme"] += 1

    def delete_or_restore(self, text):
        document, text_id = self.model.documents[text], self.documents[text].text_id
        if document.is_deleted:
            self.request("post", f"/api/bin/{BinEntry.objects.get(text=text_id).pk}/restore/")
            self.step_counts["restore"] += 1
        else:
            self.request("delete", f"/api/texts/{text_id}/")
        document.is_deleted = not document.is_deleted

    def get_result(self, name):
        return self.request("get", f"/api/projects/{self.project.pk}/{name}/").json()

    def check_results(self):
        self.check_progress()
        self.check_agreement()
        self.check_rates()
        self.check_export()

    def check_progress(self):
        by_person = self.get_result("progress")["summary"]["by_person"]
        actual = {
            name: (totals["documents"], totals["finished"], totals["complete"])
            for name, totals in by_person.items()
        }
        assert actual == self.model.compute_progress()

    def check_agreement(self):
        result = self.get_result("agreement")
        results = {ANNOTATOR_NAMES: result} | {
            (GOLD, name): result["against_gold"].get(name, {}) for name in ANNOTATOR_NAMES
        }
        for pair, metrics in results.items():
            function = metrics.get("attributes", {}).get("type", {"n": 0, "kappa": None})
            assert (function["n"], function["kappa"]) == pytest.approx(self.model.compute_kappa(*pair)), pair
            recall = metrics.get("chains", {}).get("muc", {}).get("recall")
            assert recall == pytest.approx(self.model.compute_muc_recall(*pair)), pair

    def check_rates(self):
        token_count, function_counts = self.model.compute_rates()
        counts = self.get_result("statistics")["languages"].get("en", {"tokens": 0, "types_per_1000": {}})
        rates = {
            self.value_names[name]: 1000 * number / token_count for name, number in function_counts.items()
        }
        assert (counts["tokens"], counts["types_per_1000"]) == (token_count, pytest.approx(rates))

    def check_export(self):
        expected = {
            (text, name): (work.labels, work.is_whole)
            for text, document in self.model.get_documents().items()
            for name, work in document.annotations.items()
            if work.is_begun
        }
        if not expected:
            return
        selection = ExportSelection(format="jsonl", whose="all", include_unfinished=True)
        content = b"".join(
            content for _, content in export_files(self.project, selection, ignore_progress).files
        )
        canonical_names = {name: function for function, name in self.value_names.items()}
        actual = {}
        for line in map(json.loads, content.splitlines()):
            labels = {
                get_number(mention["id"]) - FIRST_PRONOUN_NUMBER: (
                    canonical_names[mention["values"]["type"]],
                    next((get_number(antecedent["id"]) for antecedent in mention["antecedents"]), None),
                )
                for mention in line["mentions"]
                if "type" in mention["values"]
            }
            actual[line["text"], line["annotator"] or GOLD] = labels, line["whole"]
        for text, document in self.model.get_documents().items():
            gold = document.annotations.get(GOLD)
            if gold and gold.needs_finishing and not gold.is_finished:
                # Only what gold and all its sources say now may be exported.
                labels, _ = actual.pop((text, GOLD))
                for work in (gold, *(document.annotations[name] for name in gold.sources)):
                    assert all(
                        work.get_function(index) == function for index, (function, _) in labels.items()
                    )
                del expected[text, GOLD]
        assert actual == expected


# Each step, with its weight and the choices for each of its arguments.
STEPS = [
    (ProjectLifecycle.assign, 2, [TEXT_NAMES, ANNOTATOR_NAMES, (True, False)]),
    (ProjectLifecycle.edit, 6, [TEXT_NAMES, ANNOTATOR_NAMES, range(PRONOUN_COUNT), [None, *LABELS]]),
    (ProjectLifecycle.finish_or_reopen, 4, [TEXT_NAMES, ANNOTATOR_NAMES]),
    (ProjectLifecycle.remove_or_add_member, 2, [ANNOTATOR_NAMES]),
    (ProjectLifecycle.set_aside_or_bring_back, 4, [TEXT_NAMES, (*ANNOTATOR_NAMES, GOLD)]),
    (ProjectLifecycle.start_gold, 3, [TEXT_NAMES, (ANNOTATOR_NAMES, ("first",), ("second",))]),
    (ProjectLifecycle.decide_and_finish_gold, 3, [TEXT_NAMES]),
    (ProjectLifecycle.start_or_stop_practice, 3, [TEXT_NAMES]),
    (ProjectLifecycle.practise, 4, [range(PRONOUN_COUNT), LABELS]),
    (ProjectLifecycle.relabel, 3, [[("event", "pleonastic"), ("pleonastic", "event")]]),
    (ProjectLifecycle.undo_relabelling, 2, [range(6)]),
    (ProjectLifecycle.split_a_token, 1, [TEXT_NAMES]),
    (ProjectLifecycle.rename_a_function, 1, [("event", "pleonastic", "anaphoric")]),
    (ProjectLifecycle.delete_or_restore, 1, [TEXT_NAMES]),
]


def run_lifecycle(lifecycle, seed):
    random = Random(seed)
    lifecycle.begin_with_work_by_both(random.choices(LABELS, k=8))
    for step, _, choices in random.choices(STEPS, [weight for _, weight, _ in STEPS], k=STEP_COUNT):
        arguments = [random.choice(options) for options in choices]
        # Shown when the test fails.
        print(seed, step.__name__, *arguments)
        model_before = deepcopy(lifecycle.model), dict(lifecycle.value_names)
        step(lifecycle, *arguments)
        if (lifecycle.model, lifecycle.value_names) != model_before:
            lifecycle.check_results()
    lifecycle.check_results()
    assert find_problems() == []


def test_every_result_follows_the_model(project, lead, first, second, client_of):
    clients, step_counts = {user.username: client_of(user) for user in (lead, first, second)}, Counter()
    # The "long" profile of tests/conftest.py runs more seeds.
    for seed in range(settings().max_examples // 10):
        with transaction.atomic():
            run_lifecycle(ProjectLifecycle(project, clients, step_counts), seed)
            transaction.set_rollback(True)
    assert step_counts.keys() == {
        *(
            "assign",
            "finish",
            "reopen",
            "remove member",
            "set aside",
            "bring back",
            "merge gold",
            "promote gold",
        ),
        *(
            "finish gold",
            "practise",
            "relabel",
            "undo relabelling",
            "correct",
            "change the scheme",
            "restore",
        ),
    }
