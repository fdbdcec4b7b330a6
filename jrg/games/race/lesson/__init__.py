"""What a class is shown of its races."""

from analysis.lesson import Lesson
from jrg.games.race.lesson.reviews import reviews
from jrg.games.race.lesson.slides import slides

LESSON = Lesson(slides, reviews)
