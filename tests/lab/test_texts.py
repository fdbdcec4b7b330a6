import re

import pytest

from design import load_design
from design.configs import session_configs
from lab.study.folder import make_study
from lab.texts import check_texts, resolve, to_html
from solver.errors import InputError


def texts(study, config="two_players", **changes):
    design = load_design(config, changes=changes)
    return resolve(design, design.treatments[0], study)


def reworded(tmp_path, text):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "common.toml").write_text(text, encoding="utf-8-sig")
    return tmp_path


@pytest.mark.parametrize("config", session_configs())
def test_a_new_study_holds_the_default_texts_and_they_leave_no_blank(tmp_path, config):
    make_study(tmp_path)
    own = texts(tmp_path, config)
    assert own == texts(None, config)
    assert "{" not in own["instructions"] + own["consent"]["text"]


@pytest.mark.parametrize("config", session_configs())
def test_no_fact_of_the_design_takes_a_blank_that_a_page_should_fill(config):
    design = load_design(config)
    for treatment in design.treatments:
        assert not re.findall(
            r".{30}\b(?:True|False)\b[^,}]", str(resolve(design, treatment, None))
        )


def test_a_games_own_settings_take_no_blank_of_the_common_pages(monkeypatch):
    before, game = texts(None), type(load_design("two_players").treatments[0].game)
    facts, alike = game.facts, dict.fromkeys(("points", "seconds", "number", "tries", "won"), 77)
    monkeypatch.setattr(game, "facts", lambda self: facts(self) | alike)
    for section in ("payout", "game", "quiz_page"):
        assert texts(None)[section] == before[section]


def test_the_numbers_come_from_the_design():
    own = texts(None, goal=73, games=7, prize="2.50", currency="€", turn_seconds=19)
    for number in ("**73 points**", "**7**", "**€2.50**", "**19 seconds**"):
        assert number in own["instructions"]
    assert own["quiz"]["goal"]["answer"] == 73


def test_a_computer_is_disclosed():
    assert "against a **computer**" in texts(None, "against_computer")["instructions"]


def test_a_study_translates_adds_and_drops_texts(tmp_path):
    study = reworded(
        tmp_path,
        '[common]\nmoney = "{amount} {currency}"\ndecimal_mark = ","\n'
        '[consent]\ntext = "Sie erhalten {show_up_fee}. Grüße <b>"\n'
        '[quiz.pay]\ntext = ""\n'
        '[quiz.games]\ntext = "Wie viele Spiele?"\nanswer = "{games}"\n',
    )
    own = texts(study, currency="€")
    assert to_html(own["consent"]["text"]) == "<p>Sie erhalten 5,00 €. Grüße &lt;b&gt;</p>\n"
    assert "pay" not in own["quiz"]
    assert own["quiz"]["games"]["answer"] == 10
    assert own["consent"]["agree"] == texts(None)["consent"]["agree"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[consnet]\ntext = "a"', "consnet.*consent"),
        ('[consent]\ntxet = "a"', "txet.*text"),
        ('[consent]\ntext = "{gaol}"', "gaol.*goal"),
        ("[consent]\ntext = 3", "must be text"),
        ('[quiz.a]\ntext = "?"', "quiz.a needs an answer"),
        ('[quiz.a]\ntext = "?"\nchoices = ["x", "y"]\nanswer = 3', "quiz.a needs an answer"),
        ('[instructions.a]\ntext = "?"\nwhen = { clcok = true }', "clcok.*clock"),
        ('[instructions.a]\ntext = "?"\nwen = { clock = true }', "wen.*when"),
        ('[needs]\nconsent = "piad"', "piad.*paid"),
        ('[instructions.a]\ntext = "?"\nwhen = { treatment = "comit" }', "comit.*commit"),
    ],
)
def test_a_slip_in_a_text_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        check_texts([load_design("free_vs_commit")], reworded(tmp_path, text))


def test_the_consent_promises_no_one_treatments_prize(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "common.toml").write_text(
        'consent.text = "Win {prize}, and {show_up_fee}."'
    )
    stakes = {"low": {"prize": "0.50"}, "high": {"prize": 5}}
    design = load_design("two_players", changes={"treatments": stakes})
    consents = {resolve(design, arm, tmp_path)["consent"]["text"] for arm in design.treatments}
    assert consents == {"Win $0.50 or $5.00, and $5.00."}


def test_a_star_inside_a_word_is_no_emphasis():
    html = to_html("Teilnehmer*innen und Spieler*innen sind *frei*, **ganz** frei.")
    assert "Teilnehmer*innen und Spieler*innen sind <em>frei</em>, <strong>ganz</strong>" in html


SPEAKS_OF = {
    "pay": r"\bearn|\bpaid\b|\bpays?\b|payment|\bworth\b|bonus|reward|you receive",
    "study": r"\bstudy\b|experiment|participant",
    "quiz": r"\bquiz|(few|the) questions(?! first)",
    "stand-in": r"computer takes (your|their) place",
}
# A bid is paid in chips.
CHIPS = re.compile(r"[^.]*(\bbid|★|\bchips\b)[^.]*\.( (You|They) [^.]*\.)?", re.IGNORECASE)


def words_in(value):
    if isinstance(value, dict | list):
        return [
            word
            for each in (value.values() if isinstance(value, dict) else value)
            for word in words_in(each)
        ]
    return [str(value)]


@pytest.mark.parametrize("changes", [{}, {"show_up_fee": 0, "prize": 0, "point_value": 0}])
@pytest.mark.parametrize("config", session_configs())
def test_no_text_speaks_of_what_the_design_lacks(tmp_path, config, changes):
    make_study(tmp_path)
    design = load_design(config, tmp_path, changes)
    informal = design.platform in ("class", "friends")
    for arm in design.treatments:
        has = {
            "pay": not (informal or changes) or any(a.choose_between for a in design.treatments),
            "study": not informal,
            "quiz": design.onboarding,
            "stand-in": arm.turn_seconds > 0,
        }
        words = CHIPS.sub("", "\n".join(words_in(resolve(design, arm, tmp_path))))
        assert {topic: bool(re.search(p, words, re.I)) for topic, p in SPEAKS_OF.items()} == has


def test_an_older_copy_of_a_text_promises_no_stand_in_unless_the_study_insists(tmp_path):
    copy = '[instructions.stand_in]\nwhen = { opponent = "people" }\ntext = "Ein Computer."\n'
    study = reworded(tmp_path, copy)
    assert "Ein Computer." not in texts(study)["instructions"]
    assert "Ein Computer." in texts(study, turn_seconds=20)["instructions"]
    (study / "texts" / "common.toml").write_text(copy + '[needs]\n"instructions.stand_in" = ""')
    assert "Ein Computer." in texts(study)["instructions"]


def test_an_unpaid_study_keeps_its_own_consent(tmp_path):
    study = reworded(tmp_path, 'consent.text = "For course credit."')
    assert texts(study, show_up_fee=0, prize=0)["consent"]["text"] == "For course credit."


def test_a_study_that_came_without_texts_gets_them_and_keeps_its_settings(tmp_path):
    (tmp_path / "study.toml").write_text("# mine")
    make_study(tmp_path)
    assert "[consent]" in (tmp_path / "texts" / "common.toml").read_text("utf-8")
    assert (tmp_path / "study.toml").read_text() == "# mine"
