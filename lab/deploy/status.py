"""Asking a running server how it is. `host.sh` runs this file to learn if anyone is playing."""

import asyncio
import json
import ssl
import sys
from pathlib import Path
from typing import Any

from websockets.legacy.client import connect

STATUS_PATH = "/jrg/status"
KEY_HEADER = "otree-rest-key"


def ask(address: str, rest_key: str) -> dict[str, Any]:
    """`address` starts with http or https. The answer comes over a websocket, as games do."""

    async def answer() -> Any:
        url = f"ws{address.removeprefix('http')}{STATUS_PATH}"
        secure = ssl.create_default_context() if url.startswith("wss") else None
        async with asyncio.timeout(20):
            async with connect(url, extra_headers={KEY_HEADER: rest_key}, ssl=secure) as socket:
                return await socket.recv()

    return dict(json.loads(asyncio.run(answer())))


if __name__ == "__main__":
    key = json.loads(Path(sys.argv[2]).read_bytes())["rest_key"]
    print(ask(sys.argv[1], key)["people"])
