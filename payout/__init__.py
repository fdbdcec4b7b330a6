"""After any game: a short survey, the earnings line by line, and the completion code."""

from collections.abc import Iterator, Sequence
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from lab.api import SubjectPage, participant_table, visiting
from lab.live.farewell import farewell
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.web import survey_page
from lab.web.escaping import escaped
from lab.web.sessions import open_session, settle

doc = __doc__


class C(BaseConstants):
    NAME_IN_URL = "end"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


def creating_session(subsession: Subsession) -> None:
    open_session(subsession.session)


def custom_export_participants(players: Sequence[Player]) -> Iterator[Sequence[Any]]:
    return participant_table(players)


class Survey(survey_page.Survey):
    pass


class Earnings(SubjectPage):
    """The last page. It is never left, so that a subject can always come back to their code."""

    stages = (Stage.APPS, Stage.ENDED)

    @classmethod
    def vars_for_template(cls, player: Player) -> dict[str, Any]:
        variables = super().vars_for_template(player)
        with visiting(player) as (live, subject):
            pass
        settle(player.participant, live, subject)
        return variables

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        variables: dict[str, Any] = escaped(farewell(live, subject))
        return variables


page_sequence = [Survey, Earnings]
