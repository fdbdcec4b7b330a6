"""Someone in a study's own apps, without a browser."""

import asyncio
import json
import re
import shutil
from html import unescape
from pathlib import Path

from lab.simulated.server import client
from tests.support.sockets import open_socket
from tests.support.waiting import eventually


def with_apps(folder):
    return shutil.copytree(Path(__file__).with_name("apps"), folder)


class Visitor:
    def __init__(self, server, url, **query):
        self.server, self.heard = server, []
        self.page = client().get(url, params=query)

    @property
    def name(self):
        return self.page.url.split("/")[-2]

    @property
    def code(self):
        return self.page.url.split("/")[4]

    def reload(self):
        self.page = client().get(self.page.url)
        return self

    def reach(self, name):
        eventually(lambda: self.name == name or self.reload().name == name)
        return self

    def submit(self, name, **form):
        """Notes what the page said, and hands it in."""
        said = re.search(r'id="said">(.*?)<', self.reach(name).page.text)[1]
        self.heard.append(unescape(said))
        self.page = client().post(self.page.url, form)

    async def talk(self, *messages):
        path = re.search(r'id="otree-live" data-socket-url="(.*?)"', self.page.text)[1]
        async with open_socket(self.server, unescape(path)) as socket, asyncio.timeout(60):
            for message in messages:
                await socket.send(json.dumps(message))
                self.heard.append(json.loads(await socket.recv()))
