"""The page of survey questions, wherever in a session they are due."""

from collections.abc import Mapping
from typing import Any

from design.survey import Question
from lab.live import admission, questions
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import fill
from lab.web.escaping import escaped
from lab.web.pages import SubjectPage
from solver.errors import InputError


class Survey(SubjectPage):
    template_name = "lab/Survey.html"

    @classmethod
    def is_due(cls, live: LiveSession, subject: Subject) -> bool:
        return bool(questions.due(live, subject))

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        texts, draft = live.state.texts_for(subject), live.drafts.get(subject.code)
        early = subject.stage == Stage.QUESTIONS
        variables: dict[str, Any] = escaped(
            {
                "title": texts["survey"]["title_before" if early else "title"],
                "questions": [_asked(q, texts, draft) for q in questions.due(live, subject)],
                "refused": draft is not None,
                "part": subject.part,
            }
        )
        return variables

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        asked = questions.due(live, subject)
        if subject.stage == Stage.QUESTIONS and form.get("part-asked") != str(subject.part):
            # The practice page posts its empty form to the same address as it closes.
            return
        try:
            admission.answer_survey(live, subject, form)
            live.drafts.pop(subject.code, None)
        except InputError:
            live.drafts[subject.code] = {q.name: form.get(q.name, "") for q in asked}


def _asked(
    question: Question, texts: Mapping[str, Any], draft: Mapping[str, str] | None
) -> dict[str, Any]:
    """A question without its right answer, and with what is wrong with the one that was given."""
    words, own = texts["survey"], texts["questions"][question.name]
    given, error = (draft or {}).get(question.name, ""), ""
    if draft is not None and not question.allows(given):
        fault = {"choice": "needs_answer", "number": "needs_number", "text": "too_long"}
        error = words[fault[question.kind] if given.strip() else "needs_answer"]
    shown = question.model_dump(include={"name", "kind", "least", "most", "required"})
    return shown | {
        "text": own["text"],
        "choices": [
            {"value": value, "text": text}
            for value, text in zip(question.choices, own["choices"], strict=True)
        ],
        "reward": own["reward"] and fill(words["reward"], own),
        "draft": given,
        "error": fill(error, shown),
    }
