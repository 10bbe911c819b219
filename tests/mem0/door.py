import json

from django.test import Client


class Door:
    """Sends what mem0's client would, with a caller's token."""

    def __init__(self, caller):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {caller.token}"})

    def send(self, method, path, body=None, **query):
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method, f"/compat/mem0{path}", data, "application/json", query_params=query)

    def ok(self, method, path, body=None, **query):
        response = self.send(method, path, body, **query)
        assert response.status_code in (200, 202), response.content
        return response.json()

    def refusal(self, method, path, body=None, **query):
        response = self.send(method, path, body, **query)
        assert response["Content-Type"] == "application/json"
        assert response.json()["detail"] == response.json()["error"]
        return response.status_code, response.json()["detail"]

    def add(self, messages, **fields):
        return self.ok("POST", "/v3/memories/add/", {"messages": messages, **fields})

    def store(self, text, **fields):
        return self.add(text, infer=False, **fields)["results"][0]["id"]

    def get(self, memory_id):
        return self.ok("GET", f"/v1/memories/{memory_id}/")

    def search(self, query, filters, **fields):
        return texts(self.ok("POST", "/v3/memories/search/", {"query": query, "filters": filters, **fields}))

    def listed(self, filters, **fields):
        return sorted(texts(self.ok("POST", "/v3/memories/", {"filters": filters, **fields})))


def texts(answer):
    return [memory["memory"] for memory in answer["results"]]
