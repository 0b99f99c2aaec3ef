"""The limits on a request's size and on a client's rate."""

import http.client
import itertools
import sys

import pytest

from corpustools import UsageError
from corpustools.annotation import study_links, study_status
from corpustools.annotation.study import open_study

pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")

from corpustools.annotation import app  # noqa: E402
from corpustools.annotation.app import make_app  # noqa: E402

RATE = "CORPUSTOOLS_MAX_REQUESTS_A_MINUTE"


@pytest.fixture
def clock():
    return [0.0]


@pytest.fixture
def six_a_minute(clock):
    return app.RateLimiter(6, lambda: clock[0])


def test_a_minutes_requests_pass_at_once_and_are_earned_back_evenly(six_a_minute, clock):
    assert [six_a_minute.wait("a") for _ in range(8)] == [0] * 6 + [10, 10]
    assert six_a_minute.wait("b") == 0
    clock[0] = 7.5
    assert six_a_minute.wait("a") == 3
    clock[0] = 20.1
    assert [six_a_minute.wait("a") for _ in range(3)] == [0, 0, 10]
    clock[0] = 1e6
    assert [six_a_minute.wait("a") for _ in range(7)] == [0] * 6 + [10]


def test_only_so_many_clients_are_remembered_and_a_flooding_one_stays_among_them(six_a_minute):
    waits = [(six_a_minute.wait(other), six_a_minute.wait("a"))[1] for other in range(2 * app.MOST_CLIENTS)]
    assert (waits.count(0), len(six_a_minute.buckets)) == (6, app.MOST_CLIENTS)


def test_a_client_is_a_link_and_at_the_entry_or_without_a_link_an_address(make):
    path = make()
    owner, entry, a, b = (row[2].removeprefix("http://x") for row in study_links(path, url="http://x").rows)
    with open_study(path) as study:

        def clients(*links, addresses=("here",)):
            requests = ({"path": link, "client": (address, 1)} for link in links for address in addresses)
            return len({app.client_of(study, request) for request in requests})

        assert clients(owner, entry, a, b, "/work/0") == 5
        assert clients(f"{a}/view", f"{a}/answer", addresses=("here", "there")) == 1
        assert clients(entry, addresses=("here", "there")) == 2
        assert clients("/work/0/view", "/owner/1/status", "/", "*") == 1


def test_a_limit_that_is_no_number_is_refused_before_the_server_starts(make, monkeypatch):
    monkeypatch.setenv(RATE, "many")
    with open_study(make()) as study, pytest.raises(UsageError, match=RATE):
        make_app(study)


@pytest.mark.skipif(sys.platform != "linux", reason="caps another process")
def test_a_capped_server_refuses_a_flood_and_an_endless_body_and_serves_the_others(make, launch, monkeypatch):
    import resource

    monkeypatch.setenv(RATE, "20")
    study = make()
    server = launch(study)
    with httpx.Client(trust_env=False, timeout=30) as client:
        ticket = client.post(f"{server.links['b']}/begin").json()["ticket"]
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (server.address_space() + 32_000_000,) * 2)
        resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (30, 30))

        for flooded in (server.links["a"], f"{server.address}/work/0"):
            replies = [client.post(f"{flooded}/view", json={}) for _ in range(60)]
            refusals = [reply for reply in replies if reply.status_code == 429]
            assert 30 < len(refusals) <= 40
            assert 1 <= int(refusals[0].headers["Retry-After"]) <= 3
            assert f"20 requests a minute; {RATE} raises the limit" in refusals[0].json()["message"]
        assert client.get(server.links["a"]).status_code == 200

        chunked = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
        chunks = itertools.repeat(b" " * 1_000_000, 100)
        chunked.request("POST", server.links["b"].removeprefix(server.address) + "/answer", chunks)
        assert chunked.getresponse().status == 413
        chunked.close()

        answer = {"ticket": ticket, "antecedents": ["[NULL]"]}
        client.post(f"{server.links['b']}/answer", json=answer).raise_for_status()
        client.post(server.links["entry"], json={"worker": "w1", "key": "1" * 32}).raise_for_status()
    assert study_status(study)["answers"] == 1
