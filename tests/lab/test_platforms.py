"""Each platform's side, as its docs describe it: the link out, the way back, and the bonuses."""

import asyncio
import re
from decimal import Decimal
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from lab.simulated.server import CreatedSession, client
from tests.support.commands import jrg_json
from tests.support.sockets import CODES, NO_ONBOARDING, pid, play_through, simulated_subjects


class Prolific:
    """It fills three placeholders, approves by a code, and takes bonuses as id,amount."""

    settings = {"platform": "prolific", "currency": "£", "completion_codes": CODES}
    people, reward = [pid("ann"), pid("bob")], 5

    def link(self, entry, person):
        filled = {"PROLIFIC_PID": person, "STUDY_ID": pid("study"), "SESSION_ID": pid(person)}
        return re.sub(r"\{\{%(\w+)%\}\}", lambda found: filled[found[1]], entry)

    def welcomes(self, address, person):
        return address == "https://app.prolific.com/submissions/complete?cc=COMPLETED"

    def bonuses(self, batch):
        (file,) = (Path(name) for name in batch["files"] if "prolific-" in name)
        rows = [re.fullmatch(r"(\w{24}),(\d+\.\d\d)", x) for x in file.read_text().splitlines()]
        assert all(row[1] in self.people and Decimal(row[2]) for row in rows)
        return {row[1]: Decimal(row[2]) for row in rows}


class Sona:
    """It fills a survey code, credits only if that comes back, and pays no money."""

    credit = "https://lab.sona.example/webstudy_credit.aspx?experiment_id=7&survey_code={id}"
    settings = {"platform": "sona", "completion_urls": dict.fromkeys(CODES, credit)}
    people, reward = ["48151", "62342"], 0

    def link(self, entry, person):
        return entry.replace("%SURVEY_CODE%", person)

    def welcomes(self, address, person):
        query = dict(parse_qsl(urlsplit(address).query))
        return query == {"experiment_id": "7", "survey_code": person}

    def bonuses(self, batch):
        """The researcher pays these, from the sheet."""
        return {payment["label"]: Decimal(payment["amount"]) for payment in batch["payments"]}


class Connect(Sona):
    """It adds three parameters, approves by a redirect, and pays the fee."""

    done = "https://connect.example/participant/project/P1/complete"
    settings = {"platform": "generic", "completion_codes": CODES}
    settings["completion_urls"] = {"completed": done}
    people, reward = ["A" * 32, "B" * 32], 5

    def link(self, entry, person):
        return f"{entry.partition('?')[0]}?participantId={person}&assignmentId=a&projectId=P1"

    def welcomes(self, address, person):
        return address == self.done


@pytest.mark.parametrize(
    "platform", [Prolific(), Sona(), Connect()], ids=lambda p: type(p).__name__
)
def test_everyone_goes_back_and_gets_what_their_last_page_showed(server, capsys, platform):
    code, _ = server.create_session("commit", 2, goal=10, **NO_ONBOARDING | platform.settings)
    monitor = server.admin().get(f"{server.url}/jrg/admin/sessions/{code}").text
    entry = server.url + unescape(re.search(r'data-entry="(.*?)"', monitor)[1])
    pages = [client().get(platform.link(entry, person)).url for person in platform.people]
    session = CreatedSession(
        code, [f"{server.url}/InitializeParticipant/{page.split('/')[4]}" for page in pages]
    )
    asyncio.run(play_through(server, session, simulated_subjects(server, session)))
    bonuses = platform.bonuses(jrg_json(capsys, "pay", "--study", server.study, "--session", code))
    for person in platform.people:
        last = client().get(platform.link(entry, person)).text
        assert platform.welcomes(
            unescape(re.search(r'id="return".* href="(.*?)"', last)[1]), person
        )
        shown = Decimal(re.search(r'id="total"[^>]*>\D*([\d.]+)', last)[1])
        assert platform.reward + bonuses.get(person, 0) == shown


def test_sona_speaks_of_credit_and_of_no_money_that_it_lacks(server):
    code, _ = server.create_session("commit", 2, goal=10, show_up_fee=0, **Sona.settings)
    entry = f"{server.url}/enter/{server.recorded(code).entry}"
    consent = client().get(entry, params={"id": "11111"})
    client().get(entry, params={"id": "22222"})
    pages = [consent, client().post(consent.url, {"consent": "yes"})]
    pages.append(client().get(entry, params={"id": "33333"}))
    words = " ".join(re.sub(r"<[^>]*>", " ", page.text.split("<main")[1]) for page in pages)
    assert "credit" in words and not re.search(r"\$0\.00|return (it|the study)", words)
