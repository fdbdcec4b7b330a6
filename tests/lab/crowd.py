"""A session of any size with no server, in which people come, wait and leave as a test says."""

from design import load_design
from lab.contract.sitting import Sitting
from lab.live import admission
from lab.quiz import right_answers

QUICK = {"games": 1, "goal": 10, "practice_games": 0, "computer": "random", "computer_seconds": 0}


class Crowd(Sitting):
    def __init__(self, slots, config="two_players", store=None, code="session", **settings):
        design = load_design(config, changes=QUICK | settings)
        super().__init__(design, slots, store=store, code=code, seed="s")

    def take_quiz(self, person, right=True):
        answers = right_answers(self.live.state.texts_for(person)["quiz"])
        form = answers if right else dict.fromkeys(answers, "-1")
        admission.answer_quiz(self.live, person, form | {"tries": str(len(person.quiz))})

    def queue(self, label="", assignment=""):
        """One more person consents, passes the quiz and enters the lobby."""
        person = self.arrive(label, assignment)
        admission.consent(self.live, person, agreed=True)
        self.take_quiz(person)
        return person
