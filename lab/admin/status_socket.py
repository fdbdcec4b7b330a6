"""What `jrg deploy` asks of a server: whether anyone is taking part, and for a way in."""

from pathlib import Path
from secrets import compare_digest

from starlette.websockets import WebSocket

from lab.admin.logins import new_link
from lab.deploy.status import KEY_HEADER
from lab.live.monitor import people_at_work
from lab.study.secrets import study_secrets
from lab.web.runtime import hall
from lab.web.switchboard import POLICY_VIOLATION


async def status_socket(socket: WebSocket) -> None:
    key = socket.headers.get(KEY_HEADER, "")
    if not compare_digest(key.encode(), study_secrets(Path.cwd()).rest_key.encode()):
        await socket.close(POLICY_VIOLATION)
        return
    with hall().lock:
        people = sum(map(people_at_work, hall().sessions.values()))
    await socket.accept()
    await socket.send_json({"people": people, "link": new_link()})
    await socket.close()
