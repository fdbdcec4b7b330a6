"""A session of any size with no server, in which people come, wait and leave as a test says."""

from design import load_design
from lab.live import admission
from lab.live.hall import Hall
from lab.quiz import right_answers
from lab.record.store import Store
from lab.texts import resolve
from tests.contract.sitting import Sitting

QUICK = {"games": 1, "goal": 10, "practice_games": 0, "computer": "random", "computer_seconds": 0}


class Crowd(Sitting):
    def __init__(self, slots, config="two_players", store=None, code="session", **settings):
        design = load_design(config, changes=QUICK | settings)
        self.seconds = 0
        self.away = set()
        self.store = store or Store("sqlite://", writer=True)
        self.hall = Hall(self.store, lambda: self.seconds)
        texts = {arm.label: resolve(design, arm, None) for arm in design.treatments}
        about = {"config": config, "texts": texts, "slots": slots}
        self.live = self.hall.create(code, design, about | {"demo": False, "simulated": True}, "s")

    def arrive(self, label="", assignment=""):
        return admission.arrive(self.live, f"person{len(self.people)}", label, assignment, True)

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

    def wait(self, seconds=1):
        for _ in range(seconds):
            self.seconds += 1
            for person in set(self.people) - self.away:
                self.live.hear(person)
            self.hall.tick()
            self.hall.computers.wait()
