"""The experimenter's pages inside oTree's admin site."""


def install() -> None:
    """Adds the pages to oTree's server. Call it after the lab's own routes are installed."""
    # Imported here, since commands and workers use this package without oTree.
    from lab.admin import otree_internals, routes

    otree_internals.install(routes.ROUTES)
