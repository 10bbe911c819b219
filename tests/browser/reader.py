"""Follows a page of the manual as a newcomer would, on a real server.

an `sh` block        is pasted into one bash, in a stand-in for the clone; the line that serves starts the server
a `python` block     is pasted into one Python, which has that shell's variables
a `text` block       is all that the block before it prints, with … for anything. Without one, it must not fail
a numbered list      is done in the browser: see STEP
"""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property

from markdown_it import MarkdownIt

from tests.cast import PASSWORD
from tests.hub import ROOT

USUAL_ADDRESS = "http://127.0.0.1:8000"
SERVE = "python3 deploy/local.py serve"
STEP = re.compile(
    r"(?P<sign_up>link that `serve` printed)"
    r"|(?P<open><http[^>]+>)"
    r"|(?P<fill>`[^`]+` in \*\*[^*]+\*\*)"
    r"|(?P<choose>Beside “[^”]+”, press \*\*[^*]+\*\*)"
    r"|(?P<press>\*\*[^*]+\*\*)"
    r"|(?P<select>Click “[^”]+”)"
    r"|(?P<see>“[^”]+”)"
)
# Each runs the file that a line of its input names, and answers with whether all of it worked.
BASH = """
exec 3>&1
while read -r file; do
    outcome=worked
    source <(echo "trap 'outcome=failed' ERR"; cat "$file") </dev/null >"$file.out" 2>"$file.err"
    echo $outcome >&3
done
"""
PYTHON = """
import contextlib, sys, traceback
names = {}
for file in map(str.strip, sys.stdin):
    outcome = "worked"
    with open(f"{file}.out", "w") as out, open(f"{file}.err", "w") as err, contextlib.redirect_stdout(out):
        try:
            exec(open(file).read(), names)
        except Exception:
            traceback.print_exc(file=err)
            outcome = "failed"
    print(outcome, flush=True)
"""


class Reader(ExitStack):
    def __init__(self, hub, chromium):
        super().__init__()
        self.hub, self.chromium = hub, chromium
        self.home = hub.folder / "home"
        self.clone = self.home / "memoryhub"
        self.clone.mkdir(parents=True)
        (self.clone / ".venv").symlink_to(sys.prefix)
        (self.clone / "deploy").symlink_to(ROOT / "deploy")

    def follow(self, markdown):
        tokens = MarkdownIt().parse(markdown)
        in_steps = False
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            if token.type.startswith("ordered_list"):
                in_steps = token.nesting > 0
            elif token.type == "inline" and in_steps:
                for step in STEP.finditer(" ".join(token.content.split())):
                    getattr(self, f"_{step.lastgroup}")(step[0])
            elif token.type == "fence" and token.content.startswith(SERVE):
                self._serve(*shlex.split(token.content.splitlines()[0].removeprefix(SERVE), comments=True))
            elif token.type == "fence" and token.info != "text":
                shown = following.content if following and following.info == "text" else None
                self._check({"sh": self.shell, "python": self.python}[token.info], token.content, shown)

    def _serve(self, *options):
        self.hub.serve(*options)
        if "--demo" in options:
            self.shell(f"export TOKEN={self.hub.demo_token}")

    def _check(self, paste, code, shown):
        worked, printed, errors = paste(code.replace(USUAL_ADDRESS, self.hub.url))
        printed = printed.replace(self.hub.url, USUAL_ADDRESS).strip()
        pattern = ".*".join(map(re.escape, (shown or "").strip().split("…")))
        is_right = worked if shown is None else re.fullmatch(pattern, printed, re.DOTALL)
        assert is_right, f"{code}\nprinted:\n{printed}\n{errors}"

    def shell(self, code):
        return self._paste(self._bash, code)

    def python(self, code):
        return self._paste(self._python, code)

    @cached_property
    def _bash(self):
        env = {name: value for name, value in self.hub.env.items() if not name.startswith("XDG_")}
        env |= {"HOME": str(self.home), "TMPDIR": str(self.home), "PIP_NO_INDEX": "1", "NO_PROXY": "127.0.0.1"}
        return self._start(["bash", "-c", BASH], env, self.clone)

    @cached_property
    def _python(self):
        _, printed, _ = self.shell("python -c 'import json, os; print(json.dumps(dict(os.environ)))'")
        env = json.loads(printed)
        return self._start(["python", "-c", PYTHON], env, env["PWD"])

    def _start(self, command, env, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = self.enter_context(subprocess.Popen(command, env=env, cwd=folder, **pipes))
        self.callback(process.kill)
        return process

    def _paste(self, process, code):
        file = self.hub.folder / "block"
        file.write_text(code, "utf-8")
        print(file, file=process.stdin, flush=True)
        worked = process.stdout.readline() == "worked\n"
        return worked, file.with_suffix(".out").read_text("utf-8"), file.with_suffix(".err").read_text("utf-8")

    @cached_property
    def page(self):
        return self.enter_context(self.chromium.new_context()).new_page()

    def _sign_up(self, _words):
        self.page.goto(self.hub.setup_link)
        self.page.get_by_label("Username", exact=True).fill("olive")
        self.page.get_by_label("Password", exact=True).fill(PASSWORD)

    def _open(self, link):
        assert link.startswith(f"<{USUAL_ADDRESS}/")
        assert self.page.goto(link.strip("<>").replace(USUAL_ADDRESS, self.hub.url)).ok

    def _fill(self, words):
        value, label = re.fullmatch(r"`(.+)` in \*\*(.+)\*\*", words).groups()
        self.page.get_by_label(label, exact=True).fill(value)

    def _select(self, words):
        quoted = words.removeprefix("Click ")
        self._see(quoted)
        self.page.get_by_role("link", name=quoted.strip("“”")).click()

    def _choose(self, words):
        quoted, bold = re.fullmatch(r"Beside (.+), press (.+)", words).groups()
        self._see(quoted)
        around_both = self.page.locator("article *", has=self._button(bold), has_text=quoted.strip("“”"))
        self._click(around_both.last.locator(self._button(bold)))

    def _press(self, bold):
        self._click(self._button(bold))

    def _button(self, bold):
        return self.page.get_by_role("button", name=bold.strip("*"), exact=True)

    def _click(self, button):
        with self.page.expect_request_finished(lambda request: request.is_navigation_request() or request.post_data):
            button.click()

    def _see(self, quoted):
        """Never reloads: the pages must show by themselves what a worker has done meanwhile."""
        self.page.get_by_text(quoted.strip("“”")).filter(visible=True).first.wait_for(timeout=60_000)
