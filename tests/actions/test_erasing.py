import pytest
from django.apps import apps


def tables_holding(word):
    models = apps.get_app_config("memoryhub").get_models()
    return [model.__name__ for model in models if word in str(list(model.objects.values())).lower()]


@pytest.mark.django_db(transaction=True)
def test_erasing_one_side_of_a_merge_leaves_its_words_in_no_table(team, agent, reviewer):
    first = agent.remember("Quokka leads the design team.", tags=["quokka"], metadata={"who": "quokka"})
    second = agent.remember("The design team is led by Quokka.", source_ref="quokka.md")
    reviewer.decide(team.scan()[0], "approve", keep=first["id"], note="Quokka, twice")
    reviewer.signal(first, "matters", note="Ask Quokka")
    agent.edit(first, text="Quokka leads the whole company.")
    assert len(tables_holding("quokka")) == 6
    assert reviewer.send("DELETE", f"/memories/{second['id']}", erase="true").status_code == 403

    assert team.admin.send("DELETE", f"/memories/{second['id']}", erase="true").status_code == 204

    assert (tables_holding("quokka"), agent.recall("design team")) == ([], [])
    assert agent.send("GET", f"/memories/{first['id']}").status_code == 404
    (merge,) = reviewer.proposals(status="applied")
    assert reviewer.undo(merge).status_code == 409


def test_erasure_reaches_what_an_undone_merge_had_copied(team, agent, reviewer):
    kept = agent.remember("Ingrid leads the design team.")
    erased = agent.remember("The design team is led by Ingrid.", source_ref="quokka.md", tags=["quokka"])
    agent.signal(erased, "helped", note="Quokka asked")
    (merge,) = team.scan()
    reviewer.decide(merge, "approve", keep=kept["id"])
    reviewer.undo(merge)

    team.admin.ok("DELETE", f"/memories/{erased['id']}", erase="true")

    assert (tables_holding("quokka"), agent.recall("Ingrid")) == ([], [kept["text"]])


def test_erasure_reaches_the_cases_that_other_lessons_inherited(team, reviewer):
    common = {"kind": "lesson", "applies_when": "imports", "basis": "Seen"}
    erased = reviewer.remember("Read day first", source_ref="quokka.csv", **common)
    child = reviewer.remember("Check dates", lesson={"derived_from": [erased["id"]], "cases": ["own.csv"]}, **common)
    reviewer.remember("Check everything", lesson={"derived_from": [child["id"]]}, **common)

    team.admin.ok("DELETE", f"/memories/{erased['id']}", erase="true")

    details = reviewer.read(child)["lesson"]
    assert (tables_holding("quokka"), details["cases"], details["derived_from"]) == ([], ["own.csv"], [])
