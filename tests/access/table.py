"""Who may use each route. A route that is missing here fails `test_table.py`."""

from memoryhub.schemas.policy import TUNABLE_KINDS
from tests.access.rows import ADMINS, EVERYONE, MEMBERS, NO_ONE, OWNER, READERS, REVIEWERS, SIGNED_IN, WRITERS, Row
from tests.access.scenes import (
    a_backup_file,
    a_code,
    a_fall,
    a_file,
    a_scanned_seed,
    a_second_factor,
    no_encryption,
    single_sign_on,
)
from tests.cast import PASSWORD

W, API, MEM0 = "/w/{slug}", "/api/v1", "/compat/mem0"
MEMORY, CARD, TALK = "memories/{memory}", "{proposal}", "{conversation}"
BOTH = "?memory={memory}&memory={fellow}"

NEW_PASSWORD = {"password": "another fictional password"}
FORM = {"text": "The parrot is green", "kind": "fact", "tier": "fact", "source": "stated", "stage": "reflection"}
READ = {"version": 2}
READ_BOTH = {"version-{memory}": 2, "version-{fellow}": 1}
SETTINGS = {"open_housekeeping_cards": 7, "identity_tokens": 900, "unconfirmed_days": 90, "trash_days": 9}
PRUNING = "?prune_below_trust=0.2&spare_from_importance=0.2&unused_days=40&grace_days=9"
PLAN = {"every_hours": 24, "weekday": 0, "at": "04:00", "time_zone": "UTC"}
KEEPING = {"keep_days": 7, "keep_weeks": 4, "keep_months": 6}
WEBHOOK = {"name": "Chat", "url": "{loopback}/other", "language": "en"}
TEXT = {"text": "The parrot is green"}
REPORT = {"kind": "conflict", "memory_ids": ["{memory}", "{fellow}"], "reason": "One or the other"}
TURNS = {"turns": [{"speaker": "Bo", "text": "I saw a parrot"}]}
SEARCH = {"query": "parrot", "tiers": ["identity", "fact", "archive"], "user_id": "{user}"}
FILTER = {"query": "parrot", "filters": {"user_id": "{user}"}}
ACROSS_USERS = [{"user_id": "*"}, {"user_id": {"ne": "cy"}}, {"NOT": [{"user_id": None}]}]
MESSAGES = {"messages": [{"role": "user", "content": "I keep a green parrot."}], "user_id": "{user}"}

ENTRANCE = [
    Row(EVERYONE, "GET /healthz"),
    Row(EVERYONE, "GET /readyz"),
    Row(NO_ONE, "GET /metrics", refusal=404),  # It is off, and takes only a token of its own.
    Row(NO_ONE, "GET /setup/{setup_secret}/", refusal=404),  # There is an owner already.
    Row(NO_ONE, "POST /setup/{setup_secret}/", {"username": "usurper", **NEW_PASSWORD}, refusal=404),
    Row(NO_ONE, "GET /setup/{setup_secret}/restore/", refusal=404),
    Row(NO_ONE, "POST /setup/{setup_secret}/restore/", given=a_backup_file, refusal=404),
    Row(EVERYONE, "GET /setup/{setup_secret}/restore/{restore}/"),  # It leads to the owner's page.
    Row(EVERYONE, "POST /setup/{setup_secret}/restore/{restore}/", {"warned": "yes"}, writes=False),
    Row(EVERYONE, "GET /sign-in/"),
    Row(EVERYONE, "POST /sign-in/", {"username": "spare", "password": PASSWORD}, writes=False),
    Row(EVERYONE, "GET /sign-in/code/"),
    Row(EVERYONE, "POST /sign-in/code/", {"code": "000000"}, writes=False),
    Row(EVERYONE, "POST /sign-in/oidc/", writes=False),
    Row(NO_ONE, "GET /sign-in/oidc/callback/?code=made-up&state=made-up", refusal=403),
    Row(NO_ONE, "POST /sign-in/oidc/callback/", refusal=403),
    Row(EVERYONE, "GET /sign-in/forgotten/"),
    Row(EVERYONE, "POST /sign-in/forgotten/", {"email": "nobody@example.org"}, writes=False),
    Row(EVERYONE, "GET /sign-in/reset/{reset_key}/"),
    Row(EVERYONE, "POST /sign-in/reset/{reset_key}/", NEW_PASSWORD),
    Row(EVERYONE, "POST /sign-out/", writes=False),
    Row(EVERYONE, "GET /language/"),
    Row(EVERYONE, "POST /language/", {"language": "en"}, writes=False),
    Row(EVERYONE, "GET /join/{invitation_secret}/"),
    Row(EVERYONE, "POST /join/{invitation_secret}/", {"username": "newcomer", **NEW_PASSWORD}, writes=False),
    Row(EVERYONE, "POST /join/{invitation_secret}/oidc/", writes=False),
]

ACCOUNT = [
    Row(SIGNED_IN, "GET /"),
    Row(SIGNED_IN, "GET /account/"),
    Row(SIGNED_IN, "POST /account/", {"time_zone": "Europe/Lisbon"}),
    Row(SIGNED_IN, "GET /account/email/"),
    Row(SIGNED_IN, "POST /account/email/", {"email": "new@example.org"}),
    Row(SIGNED_IN, "GET /account/password/"),
    Row(SIGNED_IN, "POST /account/password/", NEW_PASSWORD),
    Row(SIGNED_IN, "GET /account/confirm/"),
    Row(SIGNED_IN, "POST /account/confirm/", {"password": PASSWORD}, writes=False),
    Row(SIGNED_IN, "GET /account/confirm/code/", given=a_second_factor),
    Row(SIGNED_IN, "POST /account/confirm/code/", given=a_code),
    Row(SIGNED_IN, "GET /account/two-factor/"),
    Row(SIGNED_IN, "POST /account/two-factor/", given=a_scanned_seed),
    Row(SIGNED_IN, "GET /account/two-factor/off/", given=a_second_factor),
    Row(SIGNED_IN, "POST /account/two-factor/off/", given=a_second_factor),
    Row(SIGNED_IN, "GET /account/codes/", given=a_second_factor, writes=True),  # They are shown once.
    Row(SIGNED_IN, "GET /account/codes/new/", given=a_second_factor),
    Row(SIGNED_IN, "POST /account/codes/new/", given=a_second_factor),
    Row(SIGNED_IN, "POST /account/oidc/connect/", writes=False),
    Row(SIGNED_IN, "POST /account/oidc/disconnect/", given=single_sign_on),
]

INSTALLATION = [
    Row(OWNER, "GET /workspaces/new/"),
    Row(OWNER, "POST /workspaces/new/", {"name": "Annex"}),
    Row(OWNER, "GET /backups/"),
    Row(OWNER, "POST /backups/"),
    Row(OWNER, "GET /backups/plan/"),
    Row(OWNER, "POST /backups/plan/", PLAN | KEEPING),
    Row(OWNER, "POST /backups/accept-fall/", {"seen": "{backup}"}, given=a_fall),
    Row(OWNER, "POST /backups/rewrite/"),
    Row(OWNER, "POST /backups/{backup}/verify/"),
    Row(OWNER, "POST /backups/{backup}/dismiss/"),
    Row(OWNER, "GET /backups/folder/"),
    Row(OWNER, "POST /backups/folder/", {"folder": ""}),
    Row(OWNER, "GET /backups/key/"),
    Row(OWNER, "POST /backups/key/", {"choice": "decline"}),
    Row(OWNER, "GET /backups/ledger/", writes=True),  # A download is audited.
    Row(OWNER, "GET /backups/{backup}/download/", given=no_encryption, writes=True),
    Row(OWNER, "GET /backups/{backup}/restore/"),
    Row(OWNER, "POST /backups/{backup}/restore/", {"kind": "everything"}),
    Row(OWNER, "GET /backups/restore/"),
    Row(OWNER, "POST /backups/restore/", {"kind": "everything"}, given=a_backup_file),
    Row(OWNER, "GET /backups/restore/{restore}/"),
    Row(OWNER, "POST /backups/restore/{restore}/", {"warned": "yes"}),
]

INBOX = [
    Row(MEMBERS, f"GET {W}/"),
    Row(MEMBERS, f"GET {W}/inbox/"),
    Row(MEMBERS, f"GET {W}/inbox/decided/"),
    Row(MEMBERS, f"GET {W}/inbox/spot-checks/"),
    Row(REVIEWERS, f"POST {W}/inbox/spot-checks/{{fellow}}/", {"action": "reject", "version": 1}),
    Row(MEMBERS, f"GET {W}/inbox/queue/"),
    Row(MEMBERS, f"GET {W}/inbox/pulse/"),
    Row(MEMBERS, f"POST {W}/inbox/shortcuts/", {"keys": "off"}),
    Row(MEMBERS, f"GET {W}/inbox/{CARD}/"),
    Row(REVIEWERS, f"POST {W}/inbox/{CARD}/", {"action": "keep_both"}),
    Row(REVIEWERS, f"POST {W}/inbox/{CARD}/assign/", {"assignee": "harbour-admin"}),
    Row(REVIEWERS, f"POST {W}/inbox/{CARD}/snooze/", {"until": "tomorrow"}),
    Row(REVIEWERS, f"POST {W}/inbox/{CARD}/wake/"),
    Row(REVIEWERS, f"POST {W}/inbox/{CARD}/comment/", {"comment": "Ask her"}),
    Row(MEMBERS, f"GET {W}/inbox/{CARD}/presence/", strangers=200),
    Row(REVIEWERS, f"POST {W}/inbox/bulk/", {"action": "reject", "proposal": CARD}, writes=False, strangers=200),
    Row(REVIEWERS, f"POST {W}/inbox/bulk/start/", {"action": "reject", "proposals": CARD}, strangers=302),
    Row(REVIEWERS, f"GET {W}/inbox/bulk/{{batch}}/"),
    Row(REVIEWERS, f"POST {W}/inbox/bulk/{{batch}}/undo/"),
    Row(REVIEWERS, f"POST {W}/notices/{{notice}}/dismiss/"),
    Row(REVIEWERS, f"POST {W}/undo/{{change}}/"),
]

MEMORIES = [
    Row(MEMBERS, f"GET {W}/memories/?q=parrot"),
    *(Row(MEMBERS, f"GET {W}/memories/?by={by}") for by in ("user", "agent", "file")),
    Row(MEMBERS, f"GET {W}/memories/first-steps/"),
    Row(MEMBERS, f"GET {W}/recall/?query=parrot&tiers=fact&tiers=archive&user_id={{user}}"),
    Row(REVIEWERS, f"GET {W}/memories/add/"),
    Row(REVIEWERS, f"POST {W}/memories/add/", FORM),
    Row(REVIEWERS, f"GET {W}/memories/merge/{BOTH}"),
    Row(REVIEWERS, f"POST {W}/memories/merge/{BOTH}", {"keep": "{memory}", **READ_BOTH}),
    Row(REVIEWERS, f"GET {W}/memories/group/{BOTH}"),
    Row(REVIEWERS, f"POST {W}/memories/group/{BOTH}", {"arc": "Birds", **READ_BOTH}),
    Row(MEMBERS, f"GET {W}/{MEMORY}/"),
    Row(REVIEWERS, f"GET {W}/{MEMORY}/correct/"),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/correct/", FORM | READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/disable/", READ),
    Row(REVIEWERS, f"POST {W}/memories/{{disabled}}/activate/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/pin/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/unpin/", READ, writes=False),
    Row(REVIEWERS, f"GET {W}/{MEMORY}/propose/"),
    Row(
        REVIEWERS,
        f"POST {W}/{MEMORY}/propose/",
        {"other": "{fellow}", "kind": "conflict", "reason": "One or the other"},
    ),
    Row(MEMBERS, f"GET {W}/memories/about/?user_id={{user}}"),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/true/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/matters/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/release/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/expiry/", {"expires_at": "2999-01-01 09:00", **READ}),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/delete/", READ),
    Row(REVIEWERS, f"POST {W}/{MEMORY}/roll-back/", {"to": 1, **READ}),
    Row(ADMINS, f"GET {W}/{MEMORY}/erase/"),
    Row(ADMINS, f"POST {W}/{MEMORY}/erase/", {"seen": "{memory_reach}"}),
    Row(MEMBERS, f"GET {W}/map/"),
    Row(ADMINS, f"POST {W}/map/{PRUNING}"),
    Row(MEMBERS, f"GET {W}/map/quadrant/?quadrant=safe"),
    Row(MEMBERS, f"GET {W}/map/cell/"),
    Row(MEMBERS, f"GET {W}/archive/?q=parrot"),
    Row(MEMBERS, f"GET {W}/archive/{TALK}/"),
    Row(REVIEWERS, f"POST {W}/archive/{TALK}/delete/"),
    Row(REVIEWERS, f"POST {W}/archive/{TALK}/draft/"),
    Row(REVIEWERS, f"GET {W}/archive/{TALK}/turns/0/remember/"),
    Row(REVIEWERS, f"POST {W}/archive/{TALK}/turns/0/remember/", FORM),
    Row(ADMINS, f"GET {W}/archive/{TALK}/erase/"),
    Row(ADMINS, f"POST {W}/archive/{TALK}/erase/"),
    Row(REVIEWERS, f"GET {W}/import/"),
    Row(REVIEWERS, f"POST {W}/import/", given=a_file),
    Row(REVIEWERS, f"GET {W}/import/{{previewed}}/"),
    Row(REVIEWERS, f"POST {W}/import/{{previewed}}/", {"encoding": "utf-8"}),
    Row(REVIEWERS, f"GET {W}/import/{{previewed}}/omissions/"),
    Row(REVIEWERS, f"POST {W}/import/{{previewed}}/confirm/"),
    Row(REVIEWERS, f"POST {W}/import/{{previewed}}/discard/"),
    Row(REVIEWERS, f"POST {W}/import/{{imported}}/undo/"),
    Row(REVIEWERS, f"GET {W}/export/"),
    Row(REVIEWERS, f"POST {W}/export/", {"file": "jsonl"}),
]

AGENTS = [
    Row(MEMBERS, f"GET {W}/agents/"),
    Row(MEMBERS, f"GET {W}/agents/identity/?agent=scribe"),
    Row(MEMBERS, f"GET {W}/agents/SOUL.md?agent=scribe"),
    Row(MEMBERS, f"GET {W}/agents/drift/?agent=scribe"),
    Row(
        REVIEWERS,
        f"POST {W}/agents/identity/move/?agent=scribe",
        {"line": ["{line}", "{next_line}"], "rising": 1},
        strangers=409,
    ),
    Row(ADMINS, f"GET {W}/agents/rewind/?agent=scribe&to=2020-01-01T00:00"),
    Row(ADMINS, f"POST {W}/agents/rewind/?agent=scribe&to=2020-01-01T00:00", {"digest": "{agent_plan}"}),
    Row(ADMINS, f"GET {W}/agents/tokens/"),
    Row(ADMINS, f"POST {W}/agents/tokens/", {"name": "courier", "token_id": "{unused_id}"}),
    Row(ADMINS, f"GET {W}/agents/tokens/{{token}}/"),
    Row(ADMINS, f"POST {W}/agents/tokens/{{token}}/", {"pinned_user_id": "cy"}),
    Row(ADMINS, f"POST {W}/agents/tokens/{{token}}/rotate/", {"grace": 0}),
    Row(ADMINS, f"POST {W}/agents/tokens/{{token}}/revoke/"),
]

WORKSPACE = [
    Row(MEMBERS, f"GET {W}/overview/"),
    Row(ADMINS, f"POST {W}/overview/", dict.fromkeys(TUNABLE_KINDS, "high")),
    Row(MEMBERS, f"GET {W}/overview/models/"),
    Row(MEMBERS, f"GET {W}/overview/models/note/"),
    Row(MEMBERS, f"GET {W}/audit/"),
    Row(MEMBERS, f"POST {W}/audit/export/", {"format": "jsonl"}),
    Row(MEMBERS, f"GET {W}/settings/"),
    Row(ADMINS, f"POST {W}/settings/", SETTINGS),
    Row(MEMBERS, f"GET {W}/settings/autopilot/"),
    Row(ADMINS, f"POST {W}/settings/autopilot/", {"merge": "0.9"}),
    Row(ADMINS, f"GET {W}/settings/rewind/?to=2020-01-01T00:00"),
    Row(ADMINS, f"POST {W}/settings/rewind/?to=2020-01-01T00:00", {"digest": "{plan}"}),
    Row(ADMINS, f"POST {W}/settings/rewind/{{rollback}}/undo/"),
    Row(ADMINS, f"GET {W}/settings/erasures/"),
    Row(ADMINS, f"GET {W}/settings/erasures/emptied/"),
    Row(ADMINS, f"GET {W}/settings/erasures/{{erasure}}/"),
    Row(ADMINS, f"POST {W}/settings/erasures/user/", {"user_id": "{user}", "seen": "{user_reach}"}),
    Row(MEMBERS, f"GET {W}/settings/members/"),
    Row(ADMINS, f"POST {W}/settings/members/rename/", {"name": "Quay"}),
    Row(ADMINS, f"POST {W}/settings/members/invitations/", {"role": "viewer"}),
    Row(ADMINS, f"POST {W}/settings/members/invitations/{{invitation}}/revoke/"),
    Row(ADMINS, f"POST {W}/settings/members/{{member}}/role/", {"role": "reviewer"}),
    Row(ADMINS, f"GET {W}/settings/members/{{member}}/remove/"),
    Row(ADMINS, f"POST {W}/settings/members/{{member}}/remove/"),
    Row(OWNER, f"GET {W}/settings/members/{{member}}/password/"),
    Row(OWNER, f"POST {W}/settings/members/{{member}}/password/"),
    Row(MEMBERS, f"GET {W}/settings/notifications/"),
    Row(OWNER, f"GET {W}/settings/notifications/webhooks/new/"),
    Row(OWNER, f"POST {W}/settings/notifications/webhooks/new/", WEBHOOK),
    Row(OWNER, f"GET {W}/settings/notifications/webhooks/{{webhook}}/"),
    Row(OWNER, f"POST {W}/settings/notifications/webhooks/{{webhook}}/", WEBHOOK),
    Row(OWNER, f"POST {W}/settings/notifications/webhooks/{{webhook}}/test/"),
    Row(OWNER, f"POST {W}/settings/notifications/webhooks/{{webhook}}/rotate/", {"made_at": "{secret_made_at}"}),
    Row(OWNER, f"POST {W}/settings/notifications/webhooks/{{webhook}}/remove/"),
]

REST = [
    Row(EVERYONE, f"GET {API}/docs"),
    Row(EVERYONE, f"GET {API}/openapi.json"),
    Row(NO_ONE, f"GET {API}/", refusal=404),
    Row(NO_ONE, f"GET {API}/no-such-route", refusal=404),
    Row(WRITERS, f"POST {API}/memories", {"conversation_id": TALK, **TEXT}, strangers=422),
    Row(
        WRITERS,
        f"POST {API}/memories?related=5",
        {"replaces": ["{fellow}"], "user_id": "{user}", **TEXT},
        strangers=422,
    ),
    Row(WRITERS, f"POST {API}/memories/batch", {"items": [TEXT]}),
    Row(READERS, f"GET {API}/memories?q=parrot"),
    Row(READERS, f"GET {API}/memories?address_prefix=/notes"),
    Row(READERS, f"GET {API}/memories/pieces?address_prefix=/notes&user_id={{user}}&agent_id=scribe"),
    Row(WRITERS, f"PUT {API}/memories/pieces", {"address": "/notes/birds.md", "pieces": [TEXT]}),
    Row(WRITERS, f"POST {API}/sync", {"lines": [{"path": "CLAUDE.md", "number": 1, "memory": TEXT}]}),
    Row(READERS, f"GET {API}/{MEMORY}"),
    Row(WRITERS, f"PATCH {API}/{MEMORY}", TEXT | READ),
    Row(WRITERS, f"DELETE {API}/{MEMORY}"),
    Row(ADMINS, f"DELETE {API}/{MEMORY}?erase=true"),
    Row(ADMINS, f"GET {API}/{MEMORY}/erasure"),
    Row(READERS, f"GET {API}/{MEMORY}/versions"),
    Row(REVIEWERS, f"POST {API}/{MEMORY}/rollback", {"to": 1, **READ}),
    Row(READERS, f"GET {API}/{MEMORY}/signals"),
    Row(WRITERS, f"POST {API}/{MEMORY}/signals", {"kind": "helped"}),
    Row(REVIEWERS, f"POST {API}/{MEMORY}/signals", {"kind": "confirmed"}),
    Row(READERS, f"GET {API}/{MEMORY}/usage"),
    Row(READERS, f"POST {API}/recall", SEARCH, writes=False),
    Row(READERS, f"POST {API}/context", SEARCH, writes=False),
    Row(WRITERS, f"POST {API}/conversations", TURNS),
    Row(READERS, f"GET {API}/conversations"),
    Row(READERS, f"GET {API}/conversations/{TALK}"),
    Row(READERS, f"GET {API}/conversations/{TALK}/turns"),
    Row(WRITERS, f"POST {API}/conversations/{TALK}/drafts"),
    Row(WRITERS, f"DELETE {API}/conversations/{TALK}"),
    Row(ADMINS, f"DELETE {API}/conversations/{TALK}?erase=true"),
    Row(READERS, f"GET {API}/proposals"),
    Row(WRITERS, f"POST {API}/proposals", REPORT),
    Row(READERS, f"GET {API}/proposals/{CARD}"),
    Row(REVIEWERS, f"POST {API}/proposals/{CARD}/decision", {"action": "keep_both"}),
    Row(REVIEWERS, f"POST {API}/proposals/{{decided}}/undo"),
    Row(REVIEWERS, f"PUT {API}/proposals/{CARD}/assignee", {"assignee": "harbour-admin"}),
    Row(REVIEWERS, f"PUT {API}/proposals/{CARD}/snooze"),
    Row(REVIEWERS, f"DELETE {API}/proposals/{CARD}/snooze"),
    Row(MEMBERS, f"GET {API}/proposals/{CARD}/comments"),
    Row(REVIEWERS, f"POST {API}/proposals/{CARD}/comments", {"text": "Ask her"}),
    Row(REVIEWERS, f"POST {API}/batches", {"action": "reject", "proposal_ids": [CARD]}, strangers=200),
    Row(REVIEWERS, f"GET {API}/batches/{{batch}}"),
    Row(REVIEWERS, f"POST {API}/batches/{{batch}}/undo"),
    Row(REVIEWERS, f"POST {API}/changes/{{change}}/undo"),
    Row(READERS, f"GET {API}/identity?agent_id=scribe&user_id={{user}}"),
    Row(READERS, f"GET {API}/identity/SOUL.md?agent_id=scribe&user_id={{user}}"),
    Row(
        REVIEWERS,
        f"PUT {API}/identity/order",
        {"agent_id": "scribe", "memory_ids": ["{next_line}", "{line}"]},
        strangers=409,
    ),
    Row(READERS, f"GET {API}/policy"),
    Row(ADMINS, f"PATCH {API}/policy", {"trash_days": 9}),
    Row(ADMINS, f"POST {API}/rewind/preview", {"to": "2020-01-01T00:00Z"}, writes=False),
    Row(ADMINS, f"POST {API}/rewind", {"to": "2020-01-01T00:00Z", "digest": "{plan}"}),
    Row(MEMBERS, f"GET {API}/audit"),
    Row(ADMINS, f"GET {API}/erasures"),
    Row(ADMINS, f"POST {API}/erasures/preview", {"user_id": "{user}"}, writes=False),
    Row(ADMINS, f"POST {API}/erasures", {"user_id": "{user}"}),
]

MEM0_ROUTES = [
    Row(NO_ONE, f"GET {MEM0}/no-such-route", refusal=404),
    Row(READERS, f"GET {MEM0}/v1/ping/"),
    Row(WRITERS, f"POST {MEM0}/v3/memories/add/", MESSAGES),
    Row(READERS, f"POST {MEM0}/v3/memories/search/", FILTER, writes=False),
    Row(READERS, f"POST {MEM0}/v3/memories/", {"filters": {"user_id": "{user}"}}, writes=False),
    *(
        Row(READERS, f"POST {MEM0}/v3/memories/{route}", {**query, "filters": filters}, writes=False)
        for route, query in (("search/", {"query": "parrot"}), ("", {}))
        for filters in ACROSS_USERS
    ),
    Row(READERS, f"GET {MEM0}/v1/memories/?user_id={{user}}"),
    Row(WRITERS, f"POST {MEM0}/v1/memories/", {"infer": False, **MESSAGES}),
    Row(WRITERS, f"DELETE {MEM0}/v1/memories/?user_id={{user}}"),
    Row(READERS, f"GET {MEM0}/v1/{MEMORY}/"),
    Row(WRITERS, f"PUT {MEM0}/v1/{MEMORY}/", TEXT),
    Row(WRITERS, f"DELETE {MEM0}/v1/{MEMORY}/"),
    Row(READERS, f"GET {MEM0}/v1/{MEMORY}/history/"),
    Row(WRITERS, f"PUT {MEM0}/v1/batch/", {"memories": [{"memory_id": "{memory}", **TEXT}]}),
    Row(WRITERS, f"DELETE {MEM0}/v1/batch/", {"memories": [{"memory_id": "{memory}"}]}),
    Row(WRITERS, f"POST {MEM0}/v1/feedback/", {"memory_id": "{memory}", "feedback": "POSITIVE"}),
    Row(READERS, f"GET {MEM0}/v1/entities/"),
    Row(READERS, f"GET {MEM0}/v1/event/{TALK}/"),
    Row(WRITERS, f"DELETE {MEM0}/v2/entities/user/{{user}}/"),
    Row(WRITERS, f"DELETE {MEM0}/v2/entities/agent/scribe/"),
]

MCP = [
    Row(READERS, "MCP tools/list"),
    Row(READERS, "MCP resources/list"),
    Row(READERS, "MCP resources/templates/list"),
    Row(READERS, "RESOURCE memoryhub://identity"),
    Row(READERS, "TOOL recall", SEARCH, writes=False),
    Row(READERS, "TOOL get_context", SEARCH, writes=False),
    Row(WRITERS, "TOOL remember", TEXT),
    Row(WRITERS, "TOOL correct", {"id": "{memory}", **TEXT, **READ}),
    Row(WRITERS, "TOOL forget", {"id": "{memory}"}),
    Row(WRITERS, "TOOL give_signal", {"id": "{memory}", "kind": "helped"}),
    Row(WRITERS, "TOOL record_lesson", {"text": "Shut the cage", "applies_when": "At night", "basis": "It flew"}),
    Row(WRITERS, "TOOL ask_question", {"text": "Is the parrot green?"}),
    Row(WRITERS, "TOOL archive_conversation", TURNS),
    Row(WRITERS, "TOOL propose", REPORT),
    Row(READERS, "TOOL tidy_up", {"user_id": "{user}"}, writes=False),
    Row(READERS, "TOOL reflect", {"user_id": "{user}"}, writes=False),
    Row(READERS, "MCP prompts/list"),
]

WITHDRAWING = [
    Row(ADMINS, f"GET {W}/agents/withdraw/"),
    Row(ADMINS, f"GET {W}/agents/withdraw/?agent=scribe"),
    Row(ADMINS, f"GET {W}/agents/withdraw/?import_id={{imported}}", strangers=200),
    Row(ADMINS, f"POST {W}/agents/withdraw/?agent=scribe", {"digest": "{withdrawal_plan}"}),
    Row(ADMINS, f"POST {W}/agents/withdraw/revoke/", {"token_id": "{token}"}),
    Row(ADMINS, f"GET {W}/agents/withdraw/{{withdrawal}}/"),
    Row(ADMINS, f"POST {W}/agents/withdraw/{{withdrawal}}/undo/"),
    Row(ADMINS, f"POST {API}/withdrawals/preview", {"token_id": "{token}"}, writes=False, strangers=200),
    Row(ADMINS, f"POST {API}/withdrawals", {"agent": "scribe", "digest": "{withdrawal_plan}"}),
    Row(ADMINS, f"GET {API}/withdrawals/{{withdrawal}}"),
    Row(ADMINS, f"POST {API}/withdrawals/{{withdrawal}}/undo"),
]

TABLE = [*ENTRANCE, *ACCOUNT, *INSTALLATION, *INBOX, *MEMORIES, *AGENTS, *WORKSPACE]
TABLE += [*REST, *MEM0_ROUTES, *MCP, *WITHDRAWING]
