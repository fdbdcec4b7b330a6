import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.simulated.server import client
from solver.errors import InputError
from tests.admin.desk import seat_links
from tests.support.server import SeededServer
from tests.support.sockets import CODES, open_socket, pid, receive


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
    page = first.enter(PROLIFIC_PID=pid("once")).url
    assert "/Consent/" in page
    assert first.enter(prolific_pid=f" {pid('once').upper()} ").url == page
    own_server.kill()
    own_server.start()
    assert second.enter(PROLIFIC_PID=pid("once")).url == page
    page = client().post(page, {"consent": "yes"}).url
    assert "taken part before" in second.enter(PROLIFIC_PID=pid("once"), SESSION_ID="new").text
    assert (len(first.people), len(second.people)) == (1, 0)


def test_a_rush_of_arrivals_fills_each_place_once(server):
    study = Online(server, slots=4)
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(lambda n: study.enter(PROLIFIC_PID=pid(f"rush{n // 2}")), range(12)))
    assert len({person.label for person in study.people}) == len(study.people) == 4
    assert sum("This study is full" in page.text for page in pages) == 4


@pytest.mark.parametrize(
    "given", ["", "x1", "5f0abc", "{{%PROLIFIC_PID%}}", "a,99\nb", "=1+1", "<b>", "x" * 101]
)
def test_a_link_without_a_valid_id_takes_no_slot(server, given):
    study = Online(server)
    page = study.enter(PROLIFIC_PID=given)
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
    assert (
        len({client().get(link, params={"PROLIFIC_PID": pid("wide")}).url for _ in range(2)}) == 1
    )
    assert [person.label for person in study.people] == [pid("wide")]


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
    assert all("The session has begun" in page.text for page in pages)
    asyncio.run(door("open"))
    for page in pages:
        client().get(page.url)
    assert [person.label for person in server.recorded(code).subjects.values()] == ["07", "08"]


def test_a_mistyped_seat_gets_a_plain_page(server):
    page = client().get(f"{server.url}/room/lab?welcome_page_ok=1&participant_label=1")
    assert (page.status_code, "This seat is not known" in page.text) == (404, True)


def test_one_who_only_saw_the_consent_can_take_part_later_and_then_only_there(server):
    first, second = Online(server), Online(server)
    looked = first.enter(PROLIFIC_PID=pid("looker"), SESSION_ID="one").url
    later = second.enter(PROLIFIC_PID=pid("looker"), SESSION_ID="two", STUDY_ID="study2").url
    assert "/Instructions/" in client().post(later, {"consent": "yes"}).url
    assert "taken part before" in client().post(looked, {"consent": "yes"}).text
    assert [(p.stage, p.platform_study) for p in first.people + second.people] == [
        ("consent", ""),
        ("quiz", "study2"),
    ]


@pytest.mark.parametrize("platform", ["prolific", "generic"])
def test_a_finished_person_gets_no_code_for_a_second_submission(server, platform):
    first, second = (Online(server, platform, onboarding=False) for _ in range(2))
    again = {"SESSION_ID": "two"} if platform == "prolific" else {}
    who = {"participant_label": pid(f"twice-{platform}")}
    page = first.enter(**who, SESSION_ID="one").url
    assert "NO_PARTNER" in client().post(page, {"give_up": "yes"}).text
    assert "NO_PARTNER" in first.enter(**who, SESSION_ID="one").text
    refused = [second.enter(**who, **again), first.enter(**who, SESSION_ID="2", assignmentId="2")]
    assert [("NO_PARTNER" in p.text, "taken part before" in p.text) for p in refused] == [
        (False, True)
    ] * 2


def test_a_preview_takes_no_place_and_a_click_does(server):
    study = Online(server, "lab")
    link = server.rest("POST", f"/api/get_session/{study.code}").json()["session_wide_url"]
    for address in (study.link, link) * 2:
        assert client().head(address, allow_redirects=True).ok and client().get(address).ok
    assert study.people == []
    browser = client()
    assert "/Consent/" in (page := browser.post(study.link).url)
    assert browser.get(study.link).url == page and len(study.people) == 1
    client().post(study.link)
    full = study.enter().text
    assert "All places are taken" in full and "return" not in full.split("<main")[1]


def test_a_mistyped_link_blames_the_link(server):
    for path in ("/enter/nonsense", "/p/nobody/start/Consent/1", "/InitializeParticipant/nobody"):
        page = client().get(server.url + path)
        assert (page.status_code, "This link leads nowhere" in page.text) == (404, True)


def test_sona_enters_by_a_room_and_gets_its_code_back(server):
    urls = dict.fromkeys(CODES, "https://sona.example/credit?survey_code={id}")
    server.create_session("commit", 2, "lab", platform="generic", goal=10, completion_urls=urls)
    page = client().get(f"{server.url}/room/lab?participant_label=48151")
    assert "credit?survey_code=48151" in client().post(page.url, {"consent": "no"}).text
    server.create_session("commit", 2, "lab", goal=10)


def test_the_main_link_of_an_online_demo_needs_no_id(own_server):
    async def create():
        async with open_socket(own_server, "/create_demo_session", own_server.admin()) as socket:
            await socket.send(json.dumps({"session_config": "online"}))
            return await receive(socket, lambda message: "session_url" in message)

    own_server.stop()
    with (own_server.study / "study.toml").open("a", encoding="utf-8") as settings:
        settings.write('[sessions.online]\ngoal = 10\nplatform = "prolific"\n')
    own_server.start()
    code = asyncio.run(create())["session_url"].rpartition("/")[2]
    link = own_server.rest("POST", f"/api/get_session/{code}").json()["session_wide_url"]
    assert "/Consent/" in client().get(link).url


def test_a_deleted_sessions_people_keep_their_pay_and_code(server):
    study = Online(server)
    page = client().post(study.enter(PROLIFIC_PID=pid("deleted")).url, {"consent": "yes"}).url

    async def delete():
        async with open_socket(server, "/delete_sessions", server.admin()) as socket:
            await socket.send(json.dumps([study.code]))
            await receive(socket, lambda message: message == "ok")

    asyncio.run(delete())
    for last in (client().get(page), study.enter(PROLIFIC_PID=pid("deleted"))):
        assert last.ok and "SENT_AWAY" in last.text and "$5.00" in last.text
    assert server.recorded(study.code).deleted
    assert "This study has closed" in study.enter(PROLIFIC_PID=pid("late")).text


def test_otrees_tabs_tell_the_fee_from_the_bonus_and_cannot_change_it(server):
    study = Online(server, currency="£", show_up_fee=3, onboarding=False)
    client().post(study.enter(PROLIFIC_PID=pid("bonus")).url, {"give_up": "yes"})
    admin = server.admin()
    payments = admin.get(f"{server.url}/SessionPayments/{study.code}").text
    assert re.findall(r"£[\d.]+", payments)[:3] == ["£3.00", "£0.00", "£3.00"]
    edit = admin.get(f"{server.url}/SessionEditProperties/{study.code}")
    assert edit.ok and "participation_fee" not in edit.text


def test_too_many_places_are_refused_at_once(server):
    with pytest.raises(InputError, match="at most 5,000 places"):
        server.create_session("commit", 100_000)


def test_a_rehearsal_takes_any_id(server):
    assert "/Consent/" in Online(server, rehearsal=True).enter(PROLIFIC_PID="x1").url


@pytest.mark.parametrize("submission", [{}, {"SESSION_ID": "{{%SESSION_ID%}}"}])
def test_another_sessions_link_never_gives_a_finished_person_their_code(server, submission):
    first, second = (Online(server, onboarding=False) for _ in range(2))
    who = {"PROLIFIC_PID": pid(f"again{submission}"), **submission}
    assert "NO_PARTNER" in client().post(first.enter(**who).url, {"give_up": "yes"}).text
    assert "NO_PARTNER" in first.enter(**who).text
    assert "taken part before" in second.enter(**who).text


def test_a_place_is_not_used_up_by_someone_who_never_consents(tmp_path):
    hasty = "import lab.live.entrance; lab.live.entrance.LONGEST_CONSENT = 0"
    with SeededServer(tmp_path, first=hasty) as server:
        study = Online(server)
        client().post(study.enter(PROLIFIC_PID=pid("agrees")).url, {"consent": "yes"})
        idle = study.enter(PROLIFIC_PID=pid("idles")).url
        page = study.enter(PROLIFIC_PID=pid("real")).url
        assert "/Instructions/" in client().post(page, {"consent": "yes"}).url
        assert "/Instructions/" not in client().post(idle, {"consent": "yes"}).url
        assert "This study is full" in study.enter(PROLIFIC_PID=pid("late")).text
        assert [person.label for person in study.people] == [pid("agrees"), pid("real")]


def test_a_used_seat_hides_its_earnings_and_a_playing_room_takes_no_new_session(own_server):
    def sit(seat):
        return client().get(f"{seat_links(own_server)[int(seat) - 1]}&welcome_page_ok=1")

    own_server.create_session("commit", 2, "lab", goal=10)
    assert "$5.00" in client().post(sit("01").url, {"consent": "no"}).text
    assert "$5.00" not in sit("01").text
    client().post(sit("02").url, {"consent": "yes"})
    with pytest.raises(InputError, match="people who are not done: 1"):
        own_server.create_session("commit", 2, "lab", goal=10)
    assert "/Instructions/" in sit("02").url
