"""A real process that holds real locks and files, does as it is told, and can be killed."""

import os
import subprocess
import sys

_OBEY = """
import fcntl, os, struct, sys, time
files = {}
for line in sys.stdin:
    exec(eval(line))
    print(flush=True)
"""


class Driver:
    def __init__(self, *wrapper):
        command = (*wrapper, sys.executable, "-S", "-c", _OBEY)
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.pid = self._process.pid

    def start(self, code):
        self._process.stdin.write(ascii(code) + "\n")
        self._process.stdin.flush()

    def wait(self):
        assert self._process.stdout.readline(), "the driver died"
        return self

    def do(self, code):
        self.start(code)
        return self.wait()

    def open(self, path, flags="os.O_WRONLY | os.O_APPEND | os.O_CREAT"):
        path = os.fspath(path)
        return self.do(
            f"os.makedirs({os.path.dirname(path)!r}, exist_ok=True); files[{path!r}] = os.open({path!r}, {flags})"
        )

    def lock(self, path, how="flock"):
        """It fails, as litany's does, unless the lock can be had at once."""
        self.open(path, "os.O_RDONLY" if os.path.isdir(path) else "os.O_RDWR | os.O_CREAT")
        take = {
            "flock": "fcntl.flock({}, fcntl.LOCK_EX | fcntl.LOCK_NB)",
            "shared": "fcntl.flock({}, fcntl.LOCK_SH | fcntl.LOCK_NB)",
            "posix": "fcntl.lockf({}, fcntl.LOCK_EX | fcntl.LOCK_NB)",
            "ofd": "fcntl.fcntl({}, fcntl.F_OFD_SETLK, struct.pack('hhqqi', fcntl.F_WRLCK, 0, 0, 0, 0))",
        }
        return self.do(take[how].format(f"files[{os.fspath(path)!r}]"))

    def connect(self, database, pragma):
        """Open an SQLite database, as `db`."""
        self.do(f"import sqlite3; db = sqlite3.connect({os.fspath(database)!r}, isolation_level=None)")
        return self.do(f"db.execute('PRAGMA {pragma}')")

    def pose_as(self, name, folder):
        """Take a program's name, and work in a folder."""
        rename = f"comm = open('/proc/self/comm', 'w'); comm.write({name!r}); comm.close()"
        return self.do(f"os.chdir({os.fspath(folder)!r}); {rename}")

    def write(self, path, data):
        return self.do(f"os.write(files[{os.fspath(path)!r}], {data!r})")

    def close(self, path):
        return self.do(f"os.close(files.pop({os.fspath(path)!r}))")

    def stream(self, agent, data):
        """Begin the agent's next step, and leave its response open."""
        agent.seq += 1
        return self.open(agent.response()).write(agent.response(), data)

    def kill(self):
        self._process.kill()
        with self._process:
            self._process.wait()
