"""axe-core on every page, in both themes. The URL configuration says what "every" means."""

import json
from urllib.parse import urlencode, urlsplit

import pytest
from django.urls import URLResolver, get_resolver, reverse

from memoryhub.vocabulary import ProposalKind
from tests.accounts.helpers import code_for
from tests.browser.inspection import Inspector
from tests.cast import PASSWORD

pytestmark = pytest.mark.browser

NOT_PAGES = {
    "is a redirect": """
        home workspace oidc_sign_in oidc_callback oidc_invitation oidc_connect oidc_disconnect sign_out set_language
    """,
    "is another name for a page that is visited": "account_login mfa_index",
    "is a file": "download_soul download_backup download_ledger export_audit",
    "is a part of a page that is visited": "first_steps queue pulse presence models models_note",
    "takes a form, and leads to a page that is visited": """
        undo dismiss_notice assign snooze wake comment shortcuts start_batch undo_batch move_identity_line
        disable_memory activate_memory confirm_memory protect_memory release_memory set_expiry delete_memory
        pin_memory unpin_memory spot_check
        roll_back_memory delete_conversation draft_memories rename_workspace revoke_invitation set_role
        revoke_token test_webhook remove_webhook backup_plan accept_fall rewrite_backups verify_backup
        dismiss_failed_drill confirm_import discard_import undo_import revoke_source undo_withdrawal undo_rewind
        backup_folder
    """,
    "answers mem0's clients": "memoryhub.mem0.routing.route.<locals>.dispatch memoryhub.mem0.routing.no_such_route",
    "is not HTML, or is Swagger's": """
        memoryhub.api.health.healthz memoryhub.api.health.readyz memoryhub.api.metrics.metrics
        memoryhub.api.urls.no_such_route api
    """,
}

# The demo has a card of every kind but three, and no member.
COMPLETE_THE_DEMO = """
import json
from memoryhub import housekeeping
from memoryhub.accounts import tokens
from memoryhub.core import access
from memoryhub.memories import deleting, remembering
from memoryhub.review import policy
from memoryhub.schemas import MemoryDraft
from memoryhub.schemas.conditions import having
from memoryhub.schemas.policy import Policy
workspace = Workspace.objects.get()
operator = access.operator_of(workspace)
tokens.create_member_token("meiling", "reviewer", actor=operator)
policy.set_policy(Policy(memory_budget=5, archive_days=30), actor=operator)
clerk, cleaner = (access.actor_for_token(tokens.create_agent_token(name, actor=operator)) for name in "ab")
remembering.remember(MemoryDraft(text="Wren rows on Sundays", user_id="wren"), actor=clerk)
deleting.delete_matching(having(user_id="wren"), actor=cleaner)
oslo = remembering.remember(MemoryDraft(text="Ida lives in Oslo", user_id="ida"), actor=clerk).memory
remembering.remember(MemoryDraft(text="Ida moved to Lima", user_id="ida", replaces=[oslo.id]), actor=clerk)
workspace.refresh_from_db()
housekeeping.keep_house(workspace, grace=False)
print(json.dumps({
    "cards": dict(Proposal.objects.open().values_list("kind", "id")),
    "memory": Memory.objects.get(text__startswith="Importing from a camera").id,
    "others": [Memory.objects.filter(kind=kind).first().id for kind in ("lesson", "question")],
    "pair": list(Memory.objects.filter(text__startswith="Deploys are on").values_list("id", flat=True)),
    "conversation": Conversation.objects.get(ref="release-planning").id,
    "member": Membership.objects.get().id,
    "token": Token.objects.earliest("id").id,
}, default=str))
"""


def routes(resolver):
    """Every view's name. A namespace counts as one."""
    for entry in resolver.url_patterns:
        if not isinstance(entry, URLResolver):
            yield entry.name or entry.lookup_str
        elif entry.namespace:
            yield entry.namespace
        else:
            yield from routes(entry)


def at(name, *args, **query):
    path = reverse(name, args=["lantern-demo", *args])
    return f"{path}?{urlencode(query, doseq=True)}" if query else path


def path_of(link):
    return urlsplit(link).path


def linked(page, name):
    return page.get_by_role("link", name=name).first.get_attribute("href")


def fill_in_account(page, name):
    page.get_by_label("Username", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)


def tour_the_inbox(axe, page, demo):
    for card in demo["cards"].values():
        axe.visit(page, at("card", card))
    page.goto(axe.origin + at("card", demo["cards"]["conflict"]))
    page.locator(".editor > summary").first.click()
    axe.inspect(page)
    page.get_by_role("button", name="Shortcuts", exact=True).click()
    page.get_by_role("heading", name="Keyboard shortcuts").wait_for()
    axe.inspect(page)
    axe.visit(page, at("inbox", snoozed="true"))

    page.goto(axe.origin + at("inbox", kind="merge"))
    page.get_by_role("list", name="Waiting proposals").get_by_role("checkbox").first.check()
    axe.inspect(page)
    axe.press(page, "Approve these")
    axe.press(page, "Approve them")
    axe.visit(page, at("decided"))
    axe.visit(page, linked(page, "in a batch"))
    axe.visit(page, at("spot_checks"))


def tour_what_is_stored(axe, page, demo):
    for by in ("user", "agent", "file"):
        axe.visit(page, at("memories", by=by))
    axe.visit(page, at("memories", file="handbook/support.md"))
    for name in ("overview", "memories", "add_memory", "archive", "agents", "audit", "map_cell", "map"):
        axe.visit(page, at(name))
    axe.press(page, "Preview")
    for name in ("memory", "correct_memory", "propose", "erase_memory"):
        axe.visit(page, at(name, demo["memory"]))
    for memory in demo["others"]:
        axe.visit(page, at("memory", memory))
    for name in ("merge_memories", "group_memories"):
        axe.visit(page, at(name, memory=demo["pair"]))
    for name in ("conversation", "erase_conversation"):
        axe.visit(page, at(name, demo["conversation"]))
    axe.visit(page, at("remember_turn", demo["conversation"], 1))
    axe.visit(page, at("about", user_id="ida"))
    axe.visit(page, at("map_quadrant", quadrant="safe"))
    for name in ("agent", "agent_drift"):
        axe.visit(page, at(name, agent="juniper"))
    axe.visit(page, at("rewind_agent", agent="juniper", to="2020-01-01T00:00"))
    page.goto(axe.origin + at("recall"))
    page.get_by_role("searchbox").fill("When are deploys?")
    axe.press(page, "Recall")


def tour_the_settings(axe, page, demo):
    for name in ("settings", "autopilot", "rewind_workspace", "tokens"):
        axe.visit(page, at(name))
    page.get_by_label("Agent's name").fill("scout")
    axe.press(page, "Create token")
    axe.visit(page, at("token", demo["token"]))
    axe.press(page, "Rotate")

    axe.visit(page, at("add_webhook"))
    page.get_by_label("Name", exact=True).fill("Chat")
    page.get_by_label("Address", exact=True).fill(f"{axe.origin}/healthz")
    axe.press(page, "Save")
    axe.visit(page, at("notifications"))
    axe.visit(page, linked(page, "Edit"))
    axe.press(page, "Rotate the secret")


def tour_import_and_export(axe, page):
    axe.visit(page, at("export"))
    page.goto(axe.origin + at("imports"))
    lines = b'{"text": "Noor rows on Sundays"}\n' + b'{"text": \n' * 12
    page.get_by_label("Files").set_input_files({"name": "notes.jsonl", "mimeType": "text/plain", "buffer": lines})
    axe.press(page, "Upload and preview")
    page.get_by_text("Read it another way").click()
    axe.inspect(page)
    axe.visit(page, linked(page, "See all"))
    axe.visit(page, at("imports"))


def tour_a_withdrawal(axe, page):
    axe.visit(page, at("withdraw", agent="juniper"))
    axe.press(page, "Withdraw it all")
    axe.press(page, "Undo all")
    axe.visit(page, at("withdraw"))


def tour_backups_and_erasure(axe, page):
    page.goto(axe.origin + reverse("backups"))
    axe.press(page, "Back up now")
    restore = page.locator("a", has_text="Restore…").first
    restore.wait_for(state="attached")
    axe.inspect(page)
    axe.visit(page, restore.get_attribute("href"))
    axe.press(page, "Preview")
    page.get_by_role("button", name="Restore", exact=True).wait_for()
    axe.inspect(page)
    axe.visit(page, reverse("restore_file"))
    axe.visit(page, reverse("backup_key"))

    axe.visit(page, at("emptied"))
    axe.visit(page, at("erasures"))
    page.get_by_label("User id").fill("noor")
    axe.press(page, "Preview")
    axe.press(page, "Erase for good")


def tour_the_first_run(axe, page, hub):
    backup = json.loads(hub.run("backup", "create", "--json"))["path"]
    axe.visit(page, f"{path_of(hub.setup_link)}restore/")
    page.get_by_label("Backup file").set_input_files(backup)
    axe.press(page, "Upload and preview")
    page.get_by_role("button", name="Restore", exact=True).wait_for()
    axe.inspect(page)
    axe.visit(page, path_of(hub.setup_link))
    fill_in_account(page, "olive")
    axe.press(page, "Create account")


def tour_the_team(axe, page, guest, demo):
    axe.visit(page, at("members"))
    axe.press(page, "Create invitation link")
    axe.visit(guest, path_of(page.get_by_label("Invitation link").input_value()))
    for name in ("remove_member", "reset_member_password"):
        axe.visit(page, at(name, demo["member"]))
    axe.press(page, "Reset password")
    axe.visit(guest, path_of(page.locator("#link").input_value()))
    axe.visit(guest, reverse("forgotten_password"))


def tour_the_account(axe, page, guest):
    for name in ("new_workspace", "account", "change_email", "change_password", "account_reauthenticate"):
        axe.visit(page, reverse(name))
    axe.visit(page, reverse("mfa_activate_totp"))
    secret = page.locator("code.whole").inner_text()
    page.locator("[name=code]").fill(code_for(secret))
    axe.press(page, "Turn on")
    for name in ("mfa_view_recovery_codes", "mfa_generate_recovery_codes", "mfa_reauthenticate", "mfa_deactivate_totp"):
        axe.visit(page, reverse(name))
    axe.visit(guest, reverse("sign_in"))
    fill_in_account(guest, "olive")
    axe.press(guest, "Sign in")


def test_no_page_has_a_serious_fault_or_asks_another_host(hub, chromium):
    hub.serve("--demo")
    uncited = {"title": "Lunch", "turns": [{"speaker": "Noor", "text": "Noodles?", "at": "2020-01-01T12:00:00Z"}]}
    hub.api(hub.demo_token, "POST", "/conversations", uncited)
    demo = json.loads(hub.run("shell", "-v0", "-c", COMPLETE_THE_DEMO))
    assert set(demo["cards"]) == set(ProposalKind)
    axe = Inspector(hub.url)
    with chromium.new_context() as owners, chromium.new_context() as guests:
        axe.watch(owners)
        axe.watch(guests)
        page, guest = owners.new_page(), guests.new_page()
        tour_the_first_run(axe, page, hub)
        # These two come first, while the password counts as freshly given.
        tour_the_team(axe, page, guest, demo)
        tour_the_account(axe, page, guest)
        tour_the_inbox(axe, page, demo)
        tour_what_is_stored(axe, page, demo)
        tour_the_settings(axe, page, demo)
        tour_import_and_export(axe, page)
        tour_a_withdrawal(axe, page)
        tour_backups_and_erasure(axe, page)
        assert page.goto(f"{hub.url}/nowhere").status == 404
        axe.faults += axe.findings(page)

    assert not axe.faults, "\n".join(axe.faults)
    assert axe.hosts == {urlsplit(hub.url).netloc}
    excused = {name for names in NOT_PAGES.values() for name in names.split()}
    assert set(routes(get_resolver())) == axe.routes | excused, "Visit each new page, or say why it is not one."
    assert "Traceback" not in hub.output()


def test_a_fault_in_either_theme_is_found(chromium):
    axe = Inspector("about:blank")
    with chromium.new_context() as context:
        axe.watch(context)
        page = context.new_page()
        page.set_content("""
            <html lang="en"><title>Faults</title>
            <style>:root { color-scheme: light dark } p { color: #222; background: light-dark(#fff, #333) }</style>
            <p>Lost in the dark</p><input>
        """)
        assert [finding.split(" at ")[0] for finding in axe.findings(page)] == ["light: label", "dark: color-contrast"]
