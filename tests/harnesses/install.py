"""Installing the newest release of a harness from npm or PyPI."""

import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "build" / "harnesses"
OLDEST_NODE = 22


def require_node():
    """Exit unless the Node on PATH is new enough. Under an older one, npm picks older releases without a word."""
    way_out = f"Put Node {OLDEST_NODE} or later, with its npm, first on PATH."
    node = shutil.which("node")
    if node is None or shutil.which("npm") is None:
        sys.exit(f"The harnesses need node and npm, and PATH lacks one of them. {way_out}")
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if int(version.removeprefix("v").partition(".")[0]) < OLDEST_NODE:
        sys.exit(f"{node} is Node {version}, which is too old for the newest harnesses. {way_out}")


def install(harness):
    """Install or update a harness, and return its program. Each has a folder, as both opencodes use one name."""
    prefix = FOLDER / harness.name
    command = ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", f"{harness.package}@latest"]
    if harness.is_from_pypi:
        venv.create(prefix, with_pip=True, symlinks=True)
        command = [prefix / "bin" / "pip", "install", "--upgrade", harness.package]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{harness.package} could not be installed in {prefix}:\n{done.stderr}")
    folders = (prefix / "bin", prefix / "node_modules" / ".bin", prefix / "node_modules" / harness.package / "bin")
    return next(each / harness.program for each in folders if (each / harness.program).exists())


def reported_version(program, env):
    """Return the version that the program itself prints. mini prints it before it refuses the option."""
    done = subprocess.run(
        [program, "--version"], cwd=env["HOME"], env=env, capture_output=True, text=True, timeout=60, check=False
    )
    version = re.search(r"\d+\.\d+\.\d+(?:\S*\w)?", done.stdout)
    if version is None:
        sys.exit(f"{program} --version printed no version:\n{done.stdout}{done.stderr}")
    return version[0]
