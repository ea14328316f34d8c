"""No edit is lost under network, session or server faults."""

from django.contrib.sessions.models import Session
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import write_annotation
from tests.support.builders import build_pronoun, build_story
from tests.support.editor_page import (
    get_save_indicator,
    get_selection,
    load_saved_markables,
    open_editor,
    press_keys,
)


def get_saved_functions(page, user):
    return [
        markable.values.get("type")
        for markable in load_saved_markables(page, user).values()
        if markable.values["mention"] == "pronoun"
    ]


def test_edits_survive_a_dropped_network_and_a_reload(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.context.set_offline(True)
    press_keys(page, "p e")
    expect(get_save_indicator(page)).to_have_text("Offline: 2 edits kept in this browser")
    page.route("**/edits/*", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(get_selection(page)).to_have_text("she")
    expect(get_save_indicator(page)).to_have_text("Offline: 2 edits kept in this browser")
    page.unroute("**/edits/*")
    assert get_saved_functions(page, first) == ["pleonastic", "event", None]
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('parcor-edit'))") == []


def test_an_edit_whose_response_is_lost_applies_once(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.route("**/edits/*", lambda route: (route.fetch(), route.abort()), times=1)
    press_keys(page, "p")
    assert get_saved_functions(page, first) == ["pleonastic", None, None]
    assert Annotation.objects.get(annotator=first).edits.count() == 1


def test_edits_arrive_after_signing_in_again(page_of, first, document):
    first.set_password("a long password")
    first.save()
    page = open_editor(page_of(first), document)
    Session.objects.all().delete()
    press_keys(page, "p e")
    expect(get_save_indicator(page)).to_have_text("Signed out: 2 edits kept in this browser")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("first")
    page.get_by_label("Password").fill("a long password")
    press_keys(page, "Enter")
    assert get_saved_functions(page, first) == ["pleonastic", "event", None]


def test_a_queue_is_neither_sent_nor_shown_under_another_login(
    page_of, sign_in, lead, second, project, document
):
    project.memberships.filter(user=second).update(role="lead")
    start = document.annotations.get(kind=Kind.START)
    page = open_editor(page_of(lead), start)
    sign_in(page, second)
    press_keys(page, "p")
    expect(get_save_indicator(page)).to_have_text("Signed out: 1 edit kept in this browser")
    open_editor(page, start)
    expect(page.get_by_text("3 of 3 left")).to_be_visible()
    expect(get_save_indicator(page)).to_have_text("Saved")
    assert not start.edits.exists()
    open_editor(sign_in(page, lead), start)
    expect(get_save_indicator(page)).to_have_text("Saved")
    assert [edit.author for edit in start.edits.all()] == [lead]


def test_two_tabs_keep_both_edits_or_let_the_user_choose(page_of, first, document, check_accessible):
    first_tab = open_editor(page_of(first), document)
    second_tab = first_tab.context.new_page()
    # So that the second tab does not learn of the first one's edits before it makes its own.
    second_tab.route("**/changes/*", lambda route: route.abort())
    open_editor(second_tab, document)
    press_keys(first_tab, "p p")
    load_saved_markables(first_tab, first)
    second_tab.context.set_offline(True)
    press_keys(second_tab, "e e e")
    second_tab.context.set_offline(False)
    second_tab.unroute("**/changes/*")
    expect(get_save_indicator(second_tab)).to_have_text("2 edits not saved")
    expect(second_tab.get_by_role("row", name="Function event pleonastic")).to_be_visible()
    check_accessible(second_tab)
    second_tab.get_by_role("button", name="Keep mine").click()
    second_tab.get_by_role("button", name="Keep the saved one").click()
    assert get_saved_functions(second_tab, first) == ["event", "pleonastic", "event"]
    expect(first_tab.get_by_text("0 of 3 left")).to_be_visible()


def test_a_refused_edit_is_shown_and_does_not_block_the_rest(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.route("**/edits/*", lambda route: route.fulfill(status=400, json={"detail": "not today"}), times=1)
    press_keys(page, "p")
    expect(page.get_by_role("dialog")).to_contain_text("The server refused your edit: not today.")
    press_keys(page, "Escape e")
    expect(get_save_indicator(page)).to_have_text("1 edit not saved")
    page.get_by_role("button", name="Review").click()
    page.get_by_role("button", name="Try again").click()
    assert get_saved_functions(page, first) == ["pleonastic", "event", None]


def test_a_replaced_annotation_is_reloaded_with_the_queue(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.context.set_offline(True)
    press_keys(page, "p")
    extended_document = replace(build_story(), markables=[*build_story().markables, build_pronoun(6, 6)])
    write_annotation(Annotation.objects.get(annotator=first), extended_document)
    page.context.set_offline(False)
    expect(page.get_by_text("3 of 4 left")).to_be_visible()
    assert get_saved_functions(page, first) == ["pleonastic", None, None, None]


def test_edits_survive_a_killed_server(server, new_page):
    server.start()
    path = server.python(
        "from annotator.annotations.services.store import add_document\n"
        "from annotator.projects.services import get_or_create_project\n"
        "from tests.support.builders import build_story\n"
        "print(add_document(get_or_create_project('Talks'), build_story()).get_absolute_url())"
    )
    page = new_page()
    server.sign_in(page, "admin")
    page.goto(server.url + path.strip())
    expect(get_selection(page)).to_have_text("they")
    press_keys(page, "p")
    expect(get_save_indicator(page)).to_have_text("Saved")
    server.kill()
    press_keys(page, "e")
    expect(get_save_indicator(page)).to_have_text("Offline: 1 edit kept in this browser")
    server.start()
    expect(get_save_indicator(page)).to_have_text("Saved")
    admin_page = new_page()
    server.sign_in(admin_page, "admin")
    admin_page.goto(page.url)
    expect(admin_page.get_by_text("1 of 3 left")).to_be_visible()


def test_an_outage_is_named_and_its_edits_arrive_afterwards(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.route("**/edits/*", lambda route: route.fulfill(status=503, json={"detail": "the disk is full"}))
    press_keys(page, "p")
    expect(get_save_indicator(page)).to_have_text("Server trouble: 1 edit kept in this browser")
    expect(page.get_by_role("alert")).to_contain_text("Nothing can be saved just now: the disk is full.")
    page.unroute("**/edits/*")
    assert get_saved_functions(page, first) == ["pleonastic", None, None]
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_double_click_discards_only_the_visible_edit(page_of, first, document):
    page = open_editor(page_of(first), document)
    page.route("**/edits/*", lambda route: route.fulfill(status=400, json={"detail": "not today"}))
    page.context.set_offline(True)
    press_keys(page, "p p")
    page.context.set_offline(False)
    expect(get_save_indicator(page)).to_have_text("2 edits not saved")
    page.get_by_role("button", name="Discard my edit").dblclick()
    expect(get_save_indicator(page)).to_have_text("1 edit not saved")


def test_closing_the_tab_asks_first_while_a_comment_is_being_typed(page_of, first, document):
    page = open_editor(page_of(first), document)
    press_keys(page, "Shift+C")
    page.get_by_label("Comment", exact=True).press_sequentially("Hard to say")
    with page.expect_event("dialog") as dialog_event:
        page.close(run_before_unload=True)
    dialog_event.value.dismiss()
    press_keys(page, "Enter")
    assert [
        markable.comment for markable in load_saved_markables(page, first).values() if markable.comment
    ] == ["Hard to say"]
