import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.platforms import MTURK_PREVIEW
from lab.simulated.server import client
from tests.support.sockets import CODES, open_socket, receive


class Online:
    def __init__(self, server, platform="prolific", slots=2, **settings):
        self.server = server
        settings |= {"platform": platform, "goal": 10, "completion_codes": CODES}
        self.code = server.create_session("commit", slots, **settings).code
        self.link = f"{server.url}/enter/{server.recorded(self.code).entry}"

    def enter(self, **query):
        return client().get(self.link, params=query)

    @property
    def people(self):
        return list(self.server.recorded(self.code).subjects.values())


def test_one_id_is_one_participation_across_sessions_and_restarts(own_server):
    first, second = Online(own_server), Online(own_server)
    page = first.enter(PROLIFIC_PID="5f0abc").url
    assert "/Consent/" in page
    assert first.enter(prolific_pid=" 5F0ABC ").url == page
    own_server.kill()
    own_server.start()
    assert second.enter(PROLIFIC_PID="5f0abc").url == page
    assert "taken part before" in second.enter(PROLIFIC_PID="5f0abc", SESSION_ID="new").text
    assert (len(first.people), len(second.people)) == (1, 0)


def test_a_rush_of_arrivals_fills_each_place_once(server):
    study = Online(server, slots=4)
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(lambda n: study.enter(PROLIFIC_PID=f"rush{n // 2}"), range(12)))
    assert len({person.label for person in study.people}) == len(study.people) == 4
    assert sum("This study is full" in page.text for page in pages) == 4


def test_an_mturk_preview_takes_no_slot_and_the_latest_assignment_is_kept(server):
    study = Online(server, "mturk")
    assert "Accept this task" in study.enter(assignmentId=MTURK_PREVIEW, hitId="H").text
    assert study.people == []
    for assignment in ("A1", "A2"):
        study.enter(workerId="WORKER", assignmentId=assignment, hitId="H")
    assert [(person.label, person.assignment) for person in study.people] == [("WORKER", "A2")]


@pytest.mark.parametrize("pid", ["", "{{%PROLIFIC_PID%}}", "a,99\nb", "=1+1", "<b>", "x" * 101])
def test_a_link_without_a_valid_id_takes_no_slot(server, pid):
    study = Online(server)
    page = study.enter(PROLIFIC_PID=pid)
    assert (page.status_code, study.people) == (400, [])
    assert "participant ID is missing" in page.text


def test_a_generic_platform_gets_its_own_redirect(server):
    urls = {"declined": "https://platform.example/out?a=1&b=2"}
    page = Online(server, "generic", completion_urls=urls).enter(participantId="generic1")
    last = client().post(page.url, {"consent": "no"})
    assert re.search(r'id="return".* href="https://platform.example/out\?a=1&amp;b=2"', last.text)


def test_otrees_session_wide_link_asks_for_the_id_too(server):
    study = Online(server)
    link = server.rest("POST", f"/api/get_session/{study.code}").json()["session_wide_url"]
    assert client().get(link).status_code == 400
    assert len({client().get(link, params={"PROLIFIC_PID": "wide"}).url for _ in range(2)}) == 1
    assert [person.label for person in study.people] == ["wide"]


def test_advancing_the_slowest_takes_no_places(server):
    study, http = Online(server), server.admin()
    page = http.get(f"{server.url}/SessionMonitor/{study.code}").text
    token = re.findall(r'name="csrftoken" value="(\d+)"', page)[0]
    form = {"advancemode": "all", "csrftoken": token}
    assert http.post(f"{server.url}/AdvanceSession/{study.code}", form).text == "ok"
    assert study.people == []


def test_latecomers_stay_apart_when_the_door_opens_again(server):
    code = server.create_session("commit", 4, goal=10).code
    link = server.rest("POST", f"/api/get_session/{code}").json()["session_wide_url"]

    async def door(action):
        async with open_socket(server, f"/jrg/monitor/{code}", server.admin()) as monitor:
            await monitor.send(json.dumps({"type": action}))
            await receive(monitor, lambda view: view["closed"] == (action == "close"))

    asyncio.run(door("close"))
    pages = [client().get(link, params={"participant_label": seat}) for seat in ("07", "08")]
    assert all("This study is full" in page.text for page in pages)
    asyncio.run(door("open"))
    for page in pages:
        client().get(page.url)
    assert [person.label for person in server.recorded(code).subjects.values()] == ["07", "08"]


def test_a_mistyped_seat_gets_a_plain_page(server):
    page = client().get(f"{server.url}/room/lab?welcome_page_ok=1&participant_label=1")
    assert (page.status_code, "This seat is not known" in page.text) == (404, True)
