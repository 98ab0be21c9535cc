"""A Prefect server, seen as its UI sees it: over HTTP, without importing Prefect."""

import time
from contextlib import suppress

import httpx2

PATIENCE = 240


def eventually(condition, seconds=PATIENCE, what="The condition never held."):
    """Looks seldom, as each look costs the server time that the flow runs need."""
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < give_up, what() if callable(what) else what
        time.sleep(0.3)
    return found


class PrefectApi:
    def __init__(self, port):
        self.port = port
        self.ui = f"http://127.0.0.1:{port}"
        self.url = f"{self.ui}/api"
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=120)

    def __call__(self, method, path, body=None):
        for _ in range(20):
            # 503 is how a server on SQLite says that its database is locked.
            if (response := self.http.request(method, path, json=body)).status_code != 503:
                break
            time.sleep(0.5)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def is_up(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/health").is_success
        return False

    def deployment(self, flow):
        return self("GET", f"/deployments/name/{flow}/{flow}")

    def launch(self, flow, **parameters):
        path = f"/deployments/{self.deployment(flow)['id']}/create_flow_run"
        return FlowRun(self, self("POST", path, {"parameters": parameters})["id"])

    def flow_runs(self, **where):
        found = []
        while page := self("POST", "/flow_runs/filter", {**where, "offset": len(found)}):
            found += page
        return found

    def events(self, run_id):
        where = {"resource": {"id": [f"handrail.run.{run_id}"]}, "order": "ASC"}
        return self("POST", "/events/filter", {"filter": where})["events"]


class FlowRun:
    def __init__(self, api, id):
        self.api = api
        self.id = id
        self._path = f"/flow_runs/{id}"

    @property
    def state(self):
        return self.api("GET", self._path)["state"]

    @property
    def states(self):
        found = self.api("GET", f"/flow_run_states/?flow_run_id={self.id}")
        return sorted(found, key=lambda state: state["timestamp"])

    @property
    def past(self):
        return [state["name"] for state in self.states]

    def reaches(self, name, launches=1):
        """The state, once it has this name after at least so many launches."""

        def reached():
            # In this order, so that the state is not one from before the launch.
            if launches > 1 and self.past.count("Running") < launches:
                return None
            return (state := self.state)["name"] == name and state

        return eventually(reached, what=lambda: f"Not {name}: {self.past}\n{self.logs}")

    def set_state(self, kind, name, force=False):
        body = {"state": {"type": kind, "name": name}, "force": force}
        return self.api("POST", f"{self._path}/set_state", body)

    def cancel(self):
        self.set_state("CANCELLING", "Cancelling")

    def retry(self):
        self.set_state("SCHEDULED", "AwaitingRetry")

    def form(self):
        """The schema and the description of the Resume form."""
        keys = self.state["state_details"]["run_input_keyset"]
        parts = (keys["schema"], keys["description"])
        return [self.api("GET", f"{self._path}/input/{key}") for key in parts]

    def prefilled(self):
        fields = self.form()[0]["properties"]
        return {name: field["default"] for name, field in fields.items() if "default" in field}

    def resume(self, answer):
        """ACCEPT, or else the server's refusal."""
        return self.api("POST", f"{self._path}/resume", {"run_input": answer})["status"]

    def answer(self, action="approve", **fields):
        return self.resume(self.prefilled() | {"action": action, "name": "clerk"} | fields)

    @property
    def task_runs(self):
        where = {"flow_runs": {"id": {"any_": [self.id]}}, "sort": "EXPECTED_START_TIME_ASC"}
        return self.api("POST", "/task_runs/filter", where)

    @property
    def logs(self):
        where = {"logs": {"flow_run_id": {"any_": [self.id]}}}
        return "\n".join(log["message"] for log in self.api("POST", "/logs/filter", where))

    @property
    def artifacts(self):
        where = {"artifacts": {"flow_run_id": {"any_": [self.id]}}}
        return [artifact["data"] for artifact in self.api("POST", "/artifacts/filter", where)]
