"""An experimenter without a browser."""

import re
from html import unescape

from lab.admin.logins import HOME
from tests.support.waiting import eventually


class Desk:
    def __init__(self, server):
        self.server, self.http = server, server.admin()
        self.token = re.search(r'name="csrftoken" value="(\d+)"', self.get("data").text)[1]

    def get(self, path):
        return self.http.get(self.server.url + HOME + path)

    def post(self, path, form=()):
        return self.http.post(self.server.url + HOME + path, dict(form, csrftoken=self.token))

    def make(self, task, **form):
        """The page of what was made, and its files by name."""
        job = self.post(f"make/{task}", form).url
        eventually(lambda: not self.http.get(f"{job}/progress").json()["step"], 240)
        page = self.http.get(job).text
        links = re.findall(r'href="([^"]*/files/[^"]*)"', page)
        files = {link.split("/")[-1]: self.http.get(self.server.url + link) for link in links}
        return words_of(page), {name: reply.content for name, reply in files.items()}


def words_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def seat_links(server):
    page = server.admin().get(f"{server.url}/jrg/seats/lab").text
    return list(map(unescape, re.findall(r'href="(http[^"]*/room/[^"]*)"', page)))
