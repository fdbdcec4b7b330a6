"""What an app imports from the lab. Importing it adds the lab's routes to oTree's server."""

from starlette.routing import Route, WebSocketRoute

from lab.web import entry, notices, otree_internals, own_apps, sessions, sockets
from lab.web.exports import decision_log, participant_table
from lab.web.gateway import Gateway
from lab.web.pages import SubjectPage, visiting
from lab.web.part_pages import GamePage, LivePage

__all__ = ["GamePage", "LivePage", "SubjectPage", "decision_log", "participant_table", "visiting"]

otree_internals.install(
    [
        WebSocketRoute("/jrg/play/{session}/{participant}", sockets.play_socket),
        WebSocketRoute("/jrg/monitor/{session}", sockets.monitor_socket),
        Route("/jrg/seats/{room}", entry.seat_links),
        Route("/enter/{entry}", entry.enter),
    ],
    Gateway,
)
otree_internals.show_payments(sessions.update_payments)
otree_internals.replace_subject_pages(notices.full, notices.room, notices.bad_seat)
otree_internals.redirect_session_wide_link(entry.online_entry)
own_apps.install()
