"""Survey questions before the games, between parts and after, with right answers that pay."""

from decimal import Decimal

import pytest

from design import Design, pay
from lab import logs
from lab.live import admission, questions
from solver.errors import InputError
from tests.lab.crowd import Crowd

NUMBER = {"kind": "number", "text": "How many?"}
SURVEY = [
    {"name": "odds", **NUMBER, "when": "before", "answer": 17, "tolerance": 2, "reward": "0.50"},
    {"name": "mood", "text": "Worth {prize}?", "choices": [1, 2, 3], "when": "between"},
    {"name": "dice", **NUMBER, "when": "before", "treatments": "commit"},
    {"name": "ball", **NUMBER, "answer": 5, "reward": "0.25"},
    {"name": "other", **NUMBER, "treatments": ["plan"]},
]


def test_each_question_comes_once_at_its_time_and_a_right_answer_pays():
    crowd = Crowd(2, "free_and_commit", order="fixed", survey=SURVEY)
    sharp, blunt = crowd.queue(), crowd.queue()
    forms = {sharp: {"odds": "19", "ball": "5", "mood": "2"}, blunt: {"odds": "20", "ball": "10"}}
    asked = []

    def fill_in():
        for person, form in forms.items():
            if person.stage == "quiz":
                crowd.take_quiz(person)
            if due := questions.due(crowd.live, person):
                asked.extend([[question.name for question in due]] * (person is sharp))
                admission.answer_survey(crowd.live, person, form)

    crowd.play(until=fill_in)
    admission.answer_survey(crowd.live, sharp, forms[sharp])
    assert asked == [["odds"], ["mood", "dice"], ["ball"]]
    assert [pay.total(person.rewards) for person in forms] == [Decimal("0.75"), 0]
    table = logs.participants([crowd.live.state])
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    assert [(row["right_odds"], row["survey_mood"]) for row in rows] == [(True, "2"), (False, "")]
    assert sum(Decimal(row["earnings"]) for row in rows) == Decimal("12.75")
    assert crowd.live.state.texts_for(sharp)["questions"]["mood"]["text"] == "Worth $1.00?"


@pytest.mark.parametrize(
    ("question", "message"),
    [({"answer": 2000}, "nobody can give '2000'"), ({"reward": 1}, "but no answer")],
)
def test_a_reward_that_cannot_be_won_is_refused(question, message):
    with pytest.raises(InputError, match=message):
        Design.from_config({"survey": [{"name": "n", **NUMBER, **question}]})
