"""What an app imports from the lab. Importing it adds the lab's routes to oTree's server."""

from starlette.routing import Route, WebSocketRoute

from lab import admin, classroom
from lab.web import (
    deleted,
    entry,
    notices,
    otree_admin,
    otree_internals,
    otree_links,
    own_apps,
    own_pages,
    sessions,
    sockets,
)
from lab.web.exports import decision_log, participant_table
from lab.web.gateway import Gateway
from lab.web.pages import SubjectPage, visiting
from lab.web.part_pages import GamePage, LivePage

__all__ = ["GamePage", "LivePage", "SubjectPage", "decision_log", "participant_table", "visiting"]

otree_internals.install(
    [
        WebSocketRoute("/jrg/play/{session}/{participant}", sockets.play_socket),
        Route("/jrg/seats/{room}", entry.seat_links),
        Route("/enter/{entry}", entry.enter, methods=["GET", "POST"]),
    ],
    Gateway,
)
otree_admin.install(sessions.update_payments, deleted.record_deletion, entry.still_playing)
otree_links.replace_subject_pages(notices.full, notices.room, notices.bad_seat)
otree_links.redirect_shared_links(entry.takes_over, entry.used_seat)
own_apps.install(own_pages.attend)
admin.install()
classroom.install()
