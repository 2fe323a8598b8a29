"""A stand-in for a browser, which keeps its cookie and posts forms."""

import html
import re
from itertools import count
from urllib.parse import urlencode

PASSWORD = "correct horse"
_addresses = (f"192.0.2.{number}" for number in count(1))


class Browser:
    """Unless it is given an address, each has its own, which it states as a proxy would."""

    def __init__(self, server, cookie="", address=None):
        self.server, self.cookie, self.address = server, cookie, address or next(_addresses)

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, **fields):
        return self.send("POST", path, urlencode(fields))

    def send(self, method, path, body=None, headers=None):
        headers = {"Cookie": self.cookie, "X-Forwarded-For": self.address} | (headers or {})
        response = self.server.request(path, method=method, body=body, headers=headers)
        self.cookie = response.headers.get("Set-Cookie", self.cookie).split(";")[0]
        return response

    def sign_up(self, name, **fields):
        return self.post("/sign-up", **{"name": name, "password": PASSWORD} | fields)

    def sign_in(self, name, password=PASSWORD, **fields):
        return self.post("/sign-in", name=name, password=password, **fields)

    @property
    def is_signed_in(self):
        return self.get("/account").status == 200

    def new_token(self):
        return text_of(self.post("/account/token"), 'id="new-token"')

    def join_code(self):
        return text_of(self.get("/account"), 'id="join-code"')


def text_of(response, attribute='role="alert"'):
    """Returns the text of the element whose last attribute is the given one."""
    return html.unescape(re.search(f"{attribute}>([^<]*)", response.text)[1])


def set_top_level(folder, **settings):
    """Sets keys of contest.toml that the tests' file does not have."""
    file, draft = folder / "contest.toml", folder / "draft.toml"
    kept = [line for line in file.read_text().splitlines() if line.split(" = ")[0] not in settings]
    draft.write_text("\n".join([*(f"{key} = {value!r}" for key, value in settings.items()), *kept]))
    draft.replace(file)
