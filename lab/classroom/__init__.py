"""A class: joining by nickname, the projector, and each student's review of their play."""

from pathlib import Path

PREFIX = "/jrg/class/"
REVIEW_PATH = PREFIX + "review/{session}/{participant}"
"""A student's own, behind their participant code."""


def install() -> None:
    """Adds the pages to oTree's server."""
    # Imported here, since workers use this package without oTree.
    from starlette.routing import Route

    from lab.admin.otree_internals import add_pages
    from lab.admin.pages import locked
    from lab.classroom import projector, reviews

    routes = [
        Route(PREFIX + "{session}", locked(projector.page)),
        Route(PREFIX + "{session}/progress", locked(projector.progress)),
        Route(PREFIX + "{session}/results", locked(projector.results), methods=["GET", "POST"]),
        Route(REVIEW_PATH, reviews.review),
    ]
    add_pages(routes, PREFIX, Path(__file__).with_name("static"))
