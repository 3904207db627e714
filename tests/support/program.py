"""The installed command, always with a scratch home and an otherwise empty environment."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.terminal import Terminal

COMMAND = Path(sys.executable).with_name("yog-inspect")
PRINTED = ("list", "steps", "check", "errors", "show", "summary", "follow")
_PR_CAPBSET_DROP, _IGNORE_PERMISSIONS = 24, (1, 2)


def _heed_permissions():
    """Root reads anything, unless it gives up the capabilities that let it."""
    for capability in _IGNORE_PERMISSIONS if os.geteuid() == 0 else ():
        ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0)


def in_namespace(setup, *flags):
    """Words to put before a command, to run it after `setup` in namespaces of its own."""
    words = ("unshare", "--user", "--map-root-user", *flags, "sh", "-c", f'{setup} && exec "$@"', "sh")
    if subprocess.run(("sh", "-c", '"$@"', "sh", *words, "true"), capture_output=True, check=False).returncode:
        pytest.skip("user namespaces are not available")
    return words


class Program:
    def __init__(self, scratch):
        self.home, self.temporary = scratch / "home", scratch / "tmp"
        self.home.mkdir()
        self.temporary.mkdir()
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.temporary), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.env["TZ"] = "UTC"
        self.started = []

    def __call__(self, *arguments, env=None, input=b"", before=(), unprivileged=False, cwd=None):
        done = subprocess.run(
            (*before, COMMAND, *arguments),
            input=input,
            capture_output=True,
            env=self.env | (env or {}),
            cwd=cwd or self.home,
            timeout=120,
            check=False,
            preexec_fn=_heed_permissions if unprivileged else None,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.started.append(subprocess.Popen((COMMAND, *arguments), env=self.env, cwd=self.home, bufsize=0, **pipes))
        return self.started[-1]

    def terminal(self, *arguments, size=(100, 30), env=None, before=()):
        return Terminal((*before, COMMAND, *arguments), self.env | (env or {}), *size, cwd=self.home)
