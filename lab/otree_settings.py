"""oTree's settings for the study in the working folder."""

import os
from pathlib import Path

from lab.study.app_settings import otree_settings
from lab.study.rooms import otree_rooms
from lab.study.secrets import ADMIN_USERNAME as ADMIN_USERNAME
from lab.study.secrets import Secrets, study_secrets
from lab.study.session_configs import otree_session_configs

_study = Path.cwd()

SESSION_CONFIGS = otree_session_configs(_study)
# The design's own pay rules set every amount, the show-up fee included.
SESSION_CONFIG_DEFAULTS = {"participation_fee": 0, "real_world_currency_per_point": 1, "doc": ""}
ROOMS = otree_rooms(_study)
globals().update(otree_settings(_study, SESSION_CONFIGS))

DEMO_PAGE_TITLE = "Try a design"
DEMO_PAGE_INTRO_HTML = """
<p>Choose a design to try it yourself, with one browser tab for each player.</p>
<p>With real subjects, start from <a href="/create_session">Sessions</a> or
<a href="/rooms">Rooms</a>. A session's <b>Report</b> tab is its live monitor.</p>
"""

if os.environ.get("OTREE_IN_MEMORY"):
    # `otree devserver` and `otree test`: on loopback, and never with subjects.
    _secrets = Secrets(os.environ.get("OTREE_ADMIN_PASSWORD", ""), "", "development")
else:
    _secrets = study_secrets(_study)
    AUTH_LEVEL = "STUDY"
    DEBUG = False
    os.environ["OTREE_REST_KEY"] = _secrets.rest_key

ADMIN_PASSWORD = _secrets.admin_password
SECRET_KEY = _secrets.secret_key
