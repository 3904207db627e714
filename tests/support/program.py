"""Runs the command, in this process or its own, always with a scratch home and an otherwise empty environment."""

import ctypes
import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import patch

import pytest

from inspector.cli.main import main
from inspector.formats.claude import processes
from tests.support.clock import SkippingClock
from tests.support.terminal import Terminal

COMMAND = Path(sys.executable).with_name("yog-inspect")
PRINTED = ("list", "steps", "check", "errors", "show", "summary", "changes", "follow")
_PR_CAPBSET_DROP, _IGNORE_PERMISSIONS = 24, (1, 2)


def _heed_permissions():
    """Root reads anything, unless it gives up the capabilities that let it."""
    for capability in _IGNORE_PERMISSIONS if os.geteuid() == 0 else ():
        ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0)


def in_namespace(setup, *flags):
    """Return the words to put before a command, to run it after `setup` in namespaces of its own."""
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

    def __call__(self, *arguments, clock=None, env=None, cwd=None, **needs_a_process):
        """Call `main` in this process, with a clock that skips every wait, unless an option needs a real process."""
        if needs_a_process:
            return self.process(*arguments, env=env, cwd=cwd, **needs_a_process)
        processes._registry.cache_clear()  # A new process has not just looked at the registry.
        with ExitStack() as stack:
            # The streams are files because the command polls its standard output.
            out, err = (stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", newline="")) for _ in "12")
            stack.enter_context(patch.object(gc, "freeze"))  # It is meant for a process that is about to end.
            stack.callback(time.tzset)
            stack.enter_context(patch.dict(os.environ, self._environment(env), clear=True))
            stack.enter_context(patch.multiple(sys, stdin=None, stdout=out, stderr=err))
            stack.enter_context(patch.object(tempfile, "tempdir", str(self.temporary)))
            stack.enter_context(chdir(cwd or self.home))
            time.tzset()
            try:
                code = main([os.fspath(each) for each in arguments], clock or SkippingClock())
            except SystemExit as ending:
                code = ending.code
            out.seek(0)
            err.seek(0)
            return subprocess.CompletedProcess(arguments, code, out.read(), err.read())

    def process(self, *arguments, env=None, input=b"", before=(), unprivileged=False, cwd=None):
        done = subprocess.run(
            (*before, COMMAND, *arguments),
            input=input,
            capture_output=True,
            env=self._environment(env),
            cwd=cwd or self.home,
            timeout=120,
            check=False,
            preexec_fn=_heed_permissions if unprivileged else None,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def _environment(self, more):
        return {name: os.fspath(value) for name, value in (self.env | (more or {})).items()}

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def start(self, *arguments, before=()):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        words = (*before, COMMAND, *arguments)
        self.started.append(subprocess.Popen(words, env=self.env, cwd=self.home, bufsize=0, **pipes))
        return self.started[-1]

    def terminal(self, *arguments, size=(100, 30), env=None, before=()):
        return Terminal((*before, COMMAND, *arguments), self.env | (env or {}), *size, cwd=self.home)
