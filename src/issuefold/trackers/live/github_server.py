"""Where a GitHub is, and which token belongs to it. The variables are those of `gh` and of Actions."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

from issuefold.issue import Ref
from issuefold.trackers.live.http import is_loopback, origin

REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]{0,99}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
# GraphQL takes it as a 32-bit integer.
ISSUE_NUMBER = re.compile("[1-9][0-9]{0,8}")
_PUBLIC = "https://github.com"
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Server(NamedTuple):
    web: str
    rest: str
    graphql: str

    @classmethod
    def default(cls) -> "Server":
        """The one that `owner/repo` means."""
        rest = os.environ.get("GITHUB_API_URL", "").rstrip("/")
        graphql = os.environ.get("GITHUB_GRAPHQL_URL", "")
        web = os.environ.get("GITHUB_SERVER_URL") or rest or graphql or _PUBLIC
        usual = cls._usual(web)
        if (host := os.environ.get("GH_HOST")) and cls._usual(host).web != usual.web:
            return cls._usual(host)
        if rest and not graphql:
            graphql = f"{rest.removesuffix('/v3')}/graphql"
        if graphql.endswith("/graphql") and not rest:
            rest = re.sub("/api$", "/api/v3", graphql.removesuffix("/graphql"))
        return cls(usual.web, rest or usual.rest, graphql or usual.graphql)

    @classmethod
    def at(cls, address: str) -> "Server":
        """The one with this host or URL."""
        usual, default = cls._usual(address), cls.default()
        return default if default.web == usual.web else usual

    @classmethod
    def _usual(cls, address: str) -> "Server":
        if "://" not in address:
            address = f"{'http' if is_loopback(f'http://{address}') else 'https'}://{address}"
        scheme, _, host = origin(address).partition("://")
        if host.removeprefix("www.").removeprefix("api.") == "github.com" or host.endswith(".ghe.com"):
            host = host.removeprefix("www.").removeprefix("api.")
            return cls(f"https://{host}", f"https://api.{host}", f"https://api.{host}/graphql")
        web = f"{scheme}://{host}"
        return cls(web, f"{web}/api/v3", f"{web}/api/graphql")

    @property
    def host(self) -> str:
        return self.web.partition("://")[2]

    @property
    def site(self) -> str:
        return Ref.of(self.host, "", "").site

    @property
    def token_variables(self) -> tuple[str, ...]:
        """Those that may hold this server's token. Where the environment names a server, its tokens are that one's."""
        default = Server.default()
        is_cloud = self.web == _PUBLIC or self.host.endswith(".ghe.com")
        if self == default:
            return _TOKENS if is_cloud else _ENTERPRISE_TOKENS + _TOKENS
        if default.web != _PUBLIC:
            return ()
        return _TOKENS if is_cloud else _ENTERPRISE_TOKENS

    @property
    def token_advice(self) -> str:
        if self.token_variables:
            variable = self.token_variables[-1 if self == Server.default() else 0]
            return f"set {variable}, or run `gh auth login`"
        return f"set GH_HOST={self.host} and GH_TOKEN, or run `gh auth login --hostname {self.host}`"

    def token(self) -> str | None:
        found = (os.environ.get(variable, "").strip() for variable in self.token_variables)
        return next(filter(None, found), None) or self._token_of_gh()

    def _token_of_gh(self) -> str | None:
        if not (gh := shutil.which("gh")):
            return None
        # With these set, gh would hand over another server's token.
        environment = {name: value for name, value in os.environ.items() if name not in _TOKENS + _ENTERPRISE_TOKENS}
        try:
            done = subprocess.run(
                [gh, "auth", "token", "--hostname", self.host],
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout.strip() or None
