import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Tests never read or fill the user's own cache of solutions. Child processes inherit this.
_cache = tempfile.TemporaryDirectory(prefix="jrg-tests-")
os.environ["JRG_CACHE"] = str(Path(_cache.name) / "solutions")
