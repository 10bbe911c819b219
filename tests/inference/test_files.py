import hashlib
import json

import pytest

from memoryhub.errors import Unavailable
from memoryhub.inference.files import FILES, find_model
from memoryhub.inference.local import Embedder
from tests.loopback import serving


def place(folder, content=b"{}"):
    folder.mkdir(parents=True)
    for name in FILES:
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("path", ["maker/small", "small"])
def test_a_model_is_found_in_the_model_folder_only_when_it_is_whole(tmp_path, path):
    folder = place(tmp_path / path)
    assert find_model("maker/small", tmp_path) == folder

    (folder / FILES[-1]).unlink()

    assert find_model("maker/small", tmp_path) is None


@pytest.mark.parametrize(
    ("config", "cause"),
    [(b"{", "Expecting"), (b'{"model_type": "gpt2"}', "its type"), (b'{"model_type": "bert"}', "damaged")],
)
def test_a_model_that_will_not_load_is_named(tmp_path, config, cause):
    with pytest.raises(Unavailable, match=f"Cannot load the model in .*{cause}"):
        Embedder(place(tmp_path / "model", config))


@pytest.mark.processes
def test_the_command_fetches_with_progress_and_a_failure_leaves_rules_to_serve(hub, tmp_path):
    def answer(received):
        if not server.is_up:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        body = received.path.encode()
        return 200, body, {"ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": "a" * 40}

    with serving(answer) as server:
        hub.env |= {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "cache"), "MEMORYHUB_MODEL_DIR": ""}
        server.is_up = False
        offline = hub.attempt("scan", "--json")
        server.is_up = True
        fetched = hub.attempt("models", "fetch", "--json")

    assert (json.loads(offline.stdout)["models"], "cannot be had" in offline.stderr) == (False, True)
    assert [folder.startswith(str(tmp_path / "cache")) for folder in json.loads(fetched.stdout).values()] == [True] * 2
    assert "Fetching" in fetched.stderr
    assert {received.path.rpartition("/")[2] for received in server.received if received.method == "GET"} >= set(FILES)
