"""Sends requests, and repeats them when the answer is lost."""

import time
from dataclasses import dataclass

RETRIED_BY_DEFAULT = {"GET", "PUT", "DELETE"}


class Timeout(Exception):
    """No answer came. The server may or may not have acted."""


@dataclass(frozen=True)
class Policy:
    attempts: int
    pause: float = 0.5


ONCE = Policy(attempts=1)
STANDARD = Policy(attempts=3)
PATIENT = Policy(attempts=6, pause=5.0)
CAREFUL = Policy(attempts=2, pause=10.0)
INTERACTIVE = Policy(attempts=1, pause=0.1)


class Transport:
    def __init__(self, send):
        self._send = send

    def request(self, method, path, body=None, headers=None, policy=None):
        if policy is None:
            policy = STANDARD if method in RETRIED_BY_DEFAULT else ONCE
        headers = {name: value for name, value in (headers or {}).items() if value}
        for attempt in range(1, policy.attempts + 1):
            try:
                return self._send(method, path, body, headers)
            except Timeout:
                if attempt == policy.attempts:
                    raise
                time.sleep(policy.pause * attempt)
