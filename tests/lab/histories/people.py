"""The simulated people of a history, and what each has been shown. They never forget it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from design import pay
from lab.live import admission, entrance, lobby, match, questions
from lab.live.farewell import farewell
from lab.platforms import Identity
from lab.quiz import right_answers
from lab.record.subject import Stage
from lab.study.payments import paid_ids
from tests.lab.histories.server import CODES


@dataclass(eq=False)
class Person:
    """One platform id."""

    id: str
    submission: str = ""
    """The one with which they were last let in."""
    places: dict[str, str] = field(default_factory=dict)
    """For each participant code that they were given, its submission."""
    answered: bool = False
    rewarded: set[tuple[str, str]] = field(default_factory=set)
    """The sessions and submissions for which they hold a completion code."""


def payee(session, online, label, code):
    """An id or a seat, with its session."""
    return session, ("id", label.casefold()) if online else ("seat", session, label or code)


class People:
    def __init__(self, study, chance):
        self.study, self.chance = study, chance
        self.online = {name: Person(name) for name in ("anna", "bert", "cleo", "dirk", "elsa")}
        self.shown, self.most_earned = {}, {}
        """By payee, the most that a last page has promised, and that they have ever had."""
        self.at = {}
        """Which id has each page of the present record."""
        self._handed_out = set()
        self._submissions = 0

    def open_link(self, server, live):
        """Returns the code of the page that someone gets to, if they are let in."""
        if not live.design.online:
            seat = self.chance.choice(["", f"seat{len(live.state.subjects)}"])
            place = entrance.new_place(live, Identity(seat), partial(self._take, server, live))
            return self._let_in(live, None, place)
        person = self.chance.choice(list(self.online.values()))
        submission = person.submission
        if not submission or self.chance.random() < 0.5:
            self._submissions += 1
            submission = f"submission{self._submissions}"
        spelt = self.chance.choice([person.id, person.id.upper()])
        who = Identity(spelt, submission, self.chance.choice(["studyA", "studyB"]))
        take = partial(self._take, server, live)
        place = entrance.enter(server.hall, live, who, take, paid_ids(self.study))
        if isinstance(place, str):
            person.submission = person.places[place] = submission
        return self._let_in(live, person, place)

    def act(self, server, code):
        """Does the next thing on this page. Returns whether there is more to do."""
        live, subject = server.find(code)
        live.hear(subject)
        if subject.stage == Stage.CONSENT:
            return self._consent(server, live, subject)
        if questions.due(live, subject) and not live.state.deleted:
            if subject.stage == Stage.GAMES:
                match.ready(live, subject, subject.games_begun)
            admission.answer_survey(live, subject, {"sum": self.chance.choice("23")})
        elif subject.stage == Stage.QUIZ:
            form = right_answers(live.state.texts_for(subject)["quiz"])
            if self.chance.random() < 0.15:
                form = {name: "2" if answer == "1" else "1" for name, answer in form.items()}
            admission.answer_quiz(live, subject, form | {"tries": str(len(subject.quiz))})
        elif subject.between_games:
            match.ready(live, subject, subject.games_begun)
        elif subject.stage == Stage.GAMES:
            game, seat = subject.game, subject.game.seats.index(code)
            if legal := game.rules.legal_moves(game.state, seat):
                match.move(live, subject, game.id, game.moves_by_seat[seat], legal[-1])
        elif subject.stage == Stage.ENDED:
            self._read_last_page(live, subject)
            return False
        return True

    def leave(self, server, code):
        lobby.dismiss(*server.find(code), "experimenter")

    def note_earnings(self, server):
        for live in server.hall.sessions.values():
            for subject in live.state.subjects.values():
                total = pay.total(subject.earnings(live.design))
                _raise(self.most_earned, live, subject, total)

    def _take(self, server, live, label, lapsed=None):
        code = server.take_place(live.state.code, label, lapsed)
        assert code not in self._handed_out, "an earlier visitor's link opens this page"
        self._handed_out |= {code} - {None}
        return code

    def _let_in(self, live, person, place):
        if isinstance(place, entrance.Refusal):
            state = live.state
            assert state.texts_for(None)["entry"][place.text]
            truth = {
                "again": person and person.answered,
                "declined_before": person and person.answered,
                "closed": state.closed,
                "full": len(state.subjects) == state.slots,
            }
            assert truth[place.text.removesuffix("_offline")], f"{place.text} is untrue"
            return None
        if person:
            assert self.at.setdefault(place, person) is person
        return place

    def _consent(self, server, live, subject):
        if live.state.deleted:
            return False
        paid = paid_ids(self.study)
        if live.design.online and entrance.takes_part_elsewhere(server.hall, live, subject, paid):
            assert self.at[subject.code].answered
            return False
        admission.consent(live, subject, agreed=self.chance.random() < 0.9)
        server.hall.save()
        if live.design.online:
            self.at[subject.code].answered = True
        return True

    def _read_last_page(self, live, subject):
        page = farewell(live, subject)
        lines, total = [_amount(line["amount"]) for line in page["lines"]], _amount(page["total"])
        assert total == sum(lines) and total % live.design.round_to == 0
        if live.design.online:
            assert page["code"] == CODES[subject.outcome]
            if lines:
                person = self.at[subject.code]
                person.rewarded.add((live.state.code, person.places[subject.code]))
        _raise(self.shown, live, subject, total)


def _raise(amounts, live, subject, total):
    """Online, the platform pays the fee."""
    who = payee(live.state.code, live.design.online, subject.label, subject.code)
    fee = live.design.show_up_fee if live.design.online and total else 0
    amounts[who] = max(amounts.get(who, 0), total - fee)


def _amount(text):
    return Decimal(re.sub(r"[^\d.]", "", text))
