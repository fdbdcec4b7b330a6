"""The order of a person's stages, through all their parts."""

from lab.live import questions
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject


def go_on(live: LiveSession, subject: Subject) -> None:
    """Takes a person from the stage that they have finished to the next one that applies."""
    if subject.stage != Stage.GAMES:
        later = list(Stage)[list(Stage).index(subject.stage) + 1 :]
    elif subject.part < len(subject.parts):
        live.record("began_part", subject=subject.code, part=subject.part + 1)
        live.since[subject] = live.clock.now
        later = list(Stage)
    else:
        later = [Stage.ENDED]
    stage = next(stage for stage in later if _applies(live, subject, stage))
    live.record("advanced", subject=subject.code, stage=stage)


def _applies(live: LiveSession, subject: Subject, stage: Stage) -> bool:
    design, offered = live.design, bool(subject.treatment.choose_between)
    # Someone who is to choose between two parts has been taught both.
    taught = design.onboarding and not offered
    optional = {
        Stage.CONSENT: False,
        Stage.CHOICE: offered,
        Stage.QUIZ: taught,
        Stage.PRACTICE: taught and subject.treatment.practice_games > 0,
        Stage.APPS: subject.part == 1 and bool(design.apps.before),
        Stage.QUESTIONS: bool(questions.before_games(live, subject)),
    }
    return optional.get(stage, True)
