"""What the monitor says, and what its buttons do."""

from design.outcome import Outcome
from lab.live import monitor
from lab.live.farewell import farewell
from tests.lab.crowd import Crowd


def test_someone_is_done_only_at_the_last_page():
    crowd = Crowd(2)
    person = crowd.queue()
    monitor.command(crowd.live, {"type": "remove", "subject": person.code})
    assert person.outcome == Outcome.NO_PARTNER
    assert not monitor.monitor_view(crowd.live)["subjects"][0]["done"]
    farewell(crowd.live, person)
    assert monitor.monitor_view(crowd.live)["subjects"][0]["done"]


def test_a_session_can_be_marked_as_a_rehearsal_and_counted_again():
    crowd = Crowd(2)
    for action, rehearsal in (("mark", True), ("unmark", False)):
        monitor.command(crowd.live, {"type": action})
        assert monitor.monitor_view(crowd.live)["rehearsal"] is rehearsal
        assert crowd.live.state.rehearsal is rehearsal
