"""Runs memoryhub's real commands, each in a fork of this process, and can kill one at its Nth distinct step.

A step is an operation on a file in the data folder, a kind of SQL statement on one connection, or a commit. The product
has no hooks for this. Requests and answers are lines of JSON on stdin and stdout.
"""

import io
import json
import os
import signal
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from memoryhub.__main__ import main

FILE_EVENTS = {"open", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree"}
SQL_VERBS = {"CREATE", "DELETE", "INSERT", "LOCK", "SELECT", "UPDATE"}


class Killer:
    def __init__(self, fatal_step, last_words):
        self.fatal_step, self.last_words = fatal_step, last_words
        self.steps, self.databases, self.commits = set(), [], Counter()

    def watch(self):
        commit = BaseDatabaseWrapper.commit

        def watched_commit(connection):
            self.before_sql(connection, "COMMIT")
            commit(connection)
            self.commits[connection] += 1

        BaseDatabaseWrapper.commit = watched_commit
        connection_created.connect(self.on_connection, weak=False)
        sys.addaudithook(self.on_event)

    def on_connection(self, connection, **details):
        if connection not in self.databases:
            self.databases.append(connection)
            connection.execute_wrappers.append(self.on_statement)

    def on_statement(self, execute, sql, params, many, context):
        if (verb := sql.split()[0]) in SQL_VERBS:
            self.before_sql(context["connection"], verb)
        return execute(sql, params, many, context)

    def before_sql(self, connection, verb):
        # The first connection is the live one. There, each transaction has steps of its own.
        if number := self.databases.index(connection):
            self.before(f"{verb} on connection {number}")
        else:
            self.before(f"{verb} on the live database after {self.commits[connection]} commits")

    def on_event(self, event, arguments):
        if event in FILE_EVENTS and str(arguments[0]).startswith(os.environ["MEMORYHUB_DATA_DIR"]):
            self.before(f"{event} {arguments[0]} {arguments[1] if event == 'open' else ''}")

    def before(self, step):
        self.steps.add(step)
        if len(self.steps) == self.fatal_step:
            self.last_words.write(step)
            self.last_words.flush()
            os.kill(os.getpid(), signal.SIGKILL)


def run(arguments):
    sys.argv, status = ["memoryhub", *arguments], 0
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        try:
            main()
        except SystemExit as leaving:
            status = leaving.code
        except Exception:
            status = traceback.format_exc()
    connections.close_all()
    return {"status": status, "output": output.getvalue(), "errors": errors.getvalue()}


def run_in_a_fork(arguments, fatal_step):
    with tempfile.TemporaryFile("w+") as answer:
        if not (child := os.fork()):
            try:
                if fatal_step:
                    Killer(fatal_step, answer).watch()
                json.dump(run(arguments), answer)
                answer.flush()
            finally:
                os._exit(0)
        killed = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        answer.seek(0)
        return {"killed_before": answer.read()} if killed else json.load(answer)


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        # What runs here, and not in a fork, leaves its imports and caches to every later fork.
        here, arguments = request["here"], request["arguments"]
        print(json.dumps(run(arguments) if here else run_in_a_fork(arguments, request["fatal_step"])), flush=True)
