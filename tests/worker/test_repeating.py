import threading

import pytest
from django.db import OperationalError

from memoryhub.worker.runner import repeating


@pytest.mark.django_db
@pytest.mark.parametrize("failure", [OperationalError, OSError, KeyError])
def test_a_repeated_step_is_taken_again_after_any_failure(failure, monkeypatch, caplog):
    monkeypatch.setattr("memoryhub.worker.runner.OUTAGE_SECONDS", 0)
    failures, recovered = [failure()], threading.Event()

    def step():
        if failures:
            raise failures.pop()
        recovered.set()

    with repeating(step, seconds=0.001):
        assert recovered.wait(60)

    assert [record.levelname for record in caplog.records] == ["ERROR"]
