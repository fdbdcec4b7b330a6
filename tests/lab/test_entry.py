import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.platforms import MTURK_PREVIEW
from lab.simulated.server import client


class Online:
    def __init__(self, server, platform="prolific", slots=2):
        self.server = server
        self.code = server.create_session("commit", slots, platform=platform, goal=10).code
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
    code = server.create_session(
        "commit", 2, platform="generic", goal=10, completion_urls=urls
    ).code
    page = client().get(f"{server.url}/enter/{server.recorded(code).entry}?participantId=generic1")
    last = client().post(page.url, {"consent": "no"})
    assert re.search(r'id="return".* href="https://platform.example/out\?a=1&amp;b=2"', last.text)
