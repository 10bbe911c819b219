"""A reviewer decides by keyboard in Chromium, against a real `serve` whose workers follow each decision up.

Each time runs from the key going down until the frame with the answer has been painted. The page that does nothing is
`/healthz`, which reads no session and no table. A key fetches it with htmx into the same tab, before each decision.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from uuid import UUID

from benchmarks.installations import Installation
from benchmarks.speed.serving import Server, idle_server

if TYPE_CHECKING:
    from playwright.sync_api import Page

WARM_UP = 5
# Far quicker than a person, who has to read the card.
READING_MS = 500
# Keeping one side, merging into one, letting in and clearing away are the answers that write the most.
KEYS = {"conflict": "1", "merge": "1", "admit": "a", "prune": "d", "expire": "d"}
IDLE_KEY = "F2"
STOPWATCH = f"""() => {{
  const nothing = Object.assign(document.createElement("p"), {{id: "nothing"}});
  document.querySelector(".toasts").append(nothing);
  let pressedAt, stop;
  addEventListener("keydown", (event) => {{
    pressedAt = event.timeStamp;
    window.lap = new Promise((resolve) => (stop = resolve));
    if (event.key === "{IDLE_KEY}") htmx.ajax("GET", "/healthz", {{source: nothing, target: nothing}});
  }}, true);
  addEventListener("htmx:afterSwap", ({{target}}) => {{
    if (target.id !== "detail" && target !== nothing) return;
    // A message that is posted within a frame arrives once that has been painted.
    const {{port1, port2}} = new MessageChannel();
    port1.onmessage = () => stop((performance.now() - pressedAt) / 1000);
    requestAnimationFrame(() => port2.postMessage(null));
  }});
}}"""


def time_decisions(
    store: Installation, inbox: str, cookie: dict[str, str], count: int
) -> tuple[list[float], dict[str, list[float]]]:
    """In seconds: for the page that does nothing, and for the decisions by kind."""
    nothing, by_kind = [], defaultdict(list)
    with idle_server(store) as server, _chromium() as page:
        waiting = _shuffle_inbox(server)
        page.context.add_cookies([{**cookie, "url": server.hub.url}])
        page.goto(server.hub.url + inbox)
        page.evaluate(STOPWATCH)
        # The last card has no next one.
        for number in range(min(WARM_UP + count, waiting - 1)):
            card = UUID(page.locator("#detail[data-seen]").get_attribute("data-card"))
            ((kind,),) = server.database.execute(f"SELECT kind FROM memoryhub_proposal WHERE id = '{card.hex}'")
            page.wait_for_timeout(READING_MS)
            idle, decision = _press(page, IDLE_KEY), _press(page, KEYS.get(kind, "a"))
            if not server.count("decision", f"proposal_id = '{card.hex}'"):
                raise SystemExit(f"A card was not decided: {page.locator('#detail').inner_text()}")
            if number >= WARM_UP:
                nothing.append(idle)
                by_kind[kind].append(decision)
    return nothing, by_kind


def _shuffle_inbox(server: Server) -> int:
    """Mixes the kinds, since conflicts would all come first. Returns how many cards wait."""
    rows = server.database.execute("SELECT id FROM memoryhub_proposal WHERE status = 'open'").fetchall()
    for key in (UUID(str(key)) for (key,) in rows):
        # A high urgency would mark a card as suspect.
        server.database.execute(f"UPDATE memoryhub_proposal SET urgency = -{key.int % 1000} WHERE id = '{key.hex}'")
    server.database.commit()
    return len(rows)


def _press(page: "Page", key: str) -> float:
    page.keyboard.press(key)
    return page.evaluate("Promise.race([lap, new Promise((_, fail) => setTimeout(fail, 30000, 'No answer came.'))])")


@contextmanager
def _chromium() -> Iterator["Page"]:
    # Imported here, since the other parts do without Playwright.
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        raise SystemExit("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"]).new_page()
