"""Formats from other packages: the manual's own, and broken ones."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from inspector import plugin, testing
from inspector.formats.registry import FORMATS
from inspector.plugin import paths, stores
from inspector.plugin.advanced import Fields
from tests.support import claude, recordings

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/plugins.md").read_text()
(SAMPLE, FULLER_SAMPLE), (PROJECT,), (MODULE, ITS_TEST, FULLER_MODULE) = (
    re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL) for language in ("jsonl", "toml", "python")
)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The manual's text, built and installed by pip into a folder of its own."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    (source / "pyproject.toml").write_text(PROJECT)
    (source / "yog_relay.py").write_text(MODULE)
    pip = (sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir")
    subprocess.run((*pip, "--target", target, source), check=True, capture_output=True, env={"HOME": str(source)})
    return target


@pytest.fixture
def sample(tmp_path):
    (path := tmp_path / "r-17.jsonl").write_text(SAMPLE)
    return path


@pytest.fixture
def run_with(installed, program, tmp_path_factory):
    """Run a command with the manual's plug-in installed, after adding some code to its module."""

    def run(code, *arguments):
        site = shutil.copytree(installed, tmp_path_factory.mktemp("site"), dirs_exist_ok=True)
        (site / "yog_relay.py").write_text(MODULE + code)
        return program.process(*arguments, env={"PYTHONPATH": site})

    return run


def relay():
    exec(MODULE, names := {})
    return names["FORMAT"]


def test_the_manuals_plug_in_reads_a_file_from_its_default_place(run_with, program, sample):
    (runs := program.home / ".relay/runs").mkdir(parents=True)
    shutil.copy(sample, runs)
    done = run_with("", "steps", "--json", "--source", "relay")
    (run,) = json.loads(done.stdout)["conversations"]
    assert (run["source"], run["id"], run["name"], done.stderr) == ("relay", "r-17", "Why do the tests fail?", "")
    assert [(step["attempts"], step["cost"]["basis"]) for step in run["steps"]] == [(2, "estimated"), (1, "estimated")]
    assert f"from yog-relay 1.0\n  {runs}: 1 conversation" in run_with("", "formats").stdout


def test_the_manuals_test_passes(installed, sample):
    done = subprocess.run(
        (sys.executable, "-c", ITS_TEST), cwd=sample.parent, env={"PYTHONPATH": installed}, check=False
    )
    assert done.returncode == 0


def test_its_run_is_live_while_the_file_is_open_and_then_killed(sample, driver):
    sample.write_text("".join(SAMPLE.splitlines(keepends=True)[:2]))
    driver.open(sample)
    assert testing.read(relay(), sample).conversations[0].verdict == "running"
    driver.kill()
    (run,) = testing.read(relay(), sample)
    assert (run.verdict, run.resume) == ("killed", "cd /srv/shop && relay --resume r-17")


STORE = """
from inspector.plugin.advanced import Feed, SingleFeed
class Broken(Feed):
    key = "store"
FORMAT = FORMAT._replace(open=lambda start: SingleFeed(Broken()))
"""
FAULTS = {
    "raise RuntimeError('no licence')": ("to load: RuntimeError: no licence", 0),
    "raise SystemExit(3)": ("to load: SystemExit", 0),
    "FORMAT = 5": ("to load: TypeError: its entry point names a int", 0),
    "FORMAT = FORMAT._replace(name='claude')": ("already called claude", 0),
    "FORMAT = FORMAT._replace(match=lambda start: 1 / 0)": ("to match a file: ZeroDivisionError", 0),
    "FORMAT = FORMAT._replace(default_places=lambda _: '/')": ("one path, not a list", 0),
    "FORMAT = FORMAT._replace(open=lambda start: 1 / 0)": ("to open a file: ZeroDivisionError", 2),
    "def resume(facts): return 'relay'": ("to make a resume command", 0),
    "RelayDecoder._reply = lambda self, record: 1 / 0": ("to decode a record: ZeroDivisionError", 0),
    "RelayDecoder._reply = lambda self, record: [plugin.Prompt(None)]": ("in Prompt: Expected `str`", 0),
    "RelayDecoder._reply = lambda self, record: [plugin.At(1.7e12)]": ("in seconds since 1970", 0),
    STORE: ("to read a store: NotImplementedError", 2),
}


@pytest.mark.parametrize("code", FAULTS, ids=range(len(FAULTS)))
def test_a_broken_plug_in_gets_one_warning_and_the_rest_still_reads(run_with, program, code):
    claude.write_session(program.home / ".claude", claude.prompt("Healthy"), claude.reply())
    for name in "ab":
        (program.home / f"{name}.jsonl").write_text(SAMPLE)
    done = run_with(code, "list")
    (warning,) = (line for line in done.stderr.splitlines() if "(from yog-relay 1.0)" in line)
    assert (FAULTS[code][0] in warning, done.returncode) == (True, FAULTS[code][1]), done.stderr
    assert "✓ Healthy" in done.stdout


def test_a_record_that_raises_leaves_its_turn_uncertain_and_says_where(run_with, sample):
    done = run_with("RelayDecoder._reply = lambda self, record: record['oops']", "check", sample, "--json")
    assert json.loads(done.stdout)["conversations"][0]["certain"] is False
    assert re.search(rf"KeyError: 'oops', at .*/yog_relay.py:{len(MODULE.splitlines()) + 1}$", done.stderr)


class Trusting:
    def decode(self, record):
        yield plugin.Prompt(record.get("text", ""))


class Forgetful:
    """It knows what to say only if it has seen the header."""

    def __init__(self):
        self._inner = None

    def decode(self, record):
        if "relay" in record:
            self._inner = relay().open(None).decoder()
        return self._inner.decode(record) if self._inner else [plugin.Content(plugin.Kind.TEXT, "?")]


class Sharing:
    """All its decoders share what they have seen."""

    seen = 0

    def decode(self, record):
        Sharing.seen += 1
        return plugin.Content(plugin.Kind.TEXT, str(Sharing.seen)), plugin.AttemptEnded()


@pytest.mark.parametrize(
    ("check", "fault", "words"),
    [
        (testing.check_match, {"match": lambda start: plugin.Match.CERTAIN}, "it claims a file"),
        (testing.check_match, {"match": lambda start: plugin.Match.NO}, "is not recognised"),
        (testing.check_pieces, {"open": lambda start: plugin.Log(Sharing)}, "fed in pieces"),
        (testing.check_cuts, {"open": lambda start: plugin.Log(Sharing)}, "cut after line 1"),
        (testing.check_steps_alone, {"open": lambda start: plugin.Log(Forgetful)}, "read alone, step 1"),
        (testing.check_wrong_types, {"open": lambda start: plugin.Log(Trusting)}, "another value for text in record"),
    ],
)
def test_each_check_fails_on_the_fault_that_it_is_for(sample, check, fault, words):
    with pytest.raises(AssertionError, match=words):
        check(relay()._replace(**fault), sample)


def test_the_manuals_child_pid_and_edit(run_with, sample, driver):
    sample.write_text(FULLER_SAMPLE.replace("4242", str(driver.pid)))
    os.utime(sample, (time.time() + 1,) * 2)
    code = FULLER_MODULE.replace("from yog_relay import FORMAT, RelayDecoder", "")
    parent, child = json.loads(run_with(code, "list", sample, "--json").stdout)["conversations"]
    assert (parent["verdict"], parent["pid"], child["verdict"]) == ("running", driver.pid, "finished")
    (change,) = json.loads(run_with(code, "changes", sample, "--json").stdout)["changes"]
    assert (change["path"], change["added"], change["removed"]) == ("money.py", 1, 1)


class Orphaned:
    def decode(self, record):
        yield plugin.About(parent=None)


def test_a_fault_on_the_sample_itself_is_blamed_on_no_field(sample):
    with pytest.raises(AssertionError, match=r"^on the sample as it is, .*in About: .*parent"):
        testing.check_wrong_types(relay()._replace(open=lambda start: plugin.Log(Orphaned)), sample)


def test_a_401_is_never_a_wait(sample, driver):
    sample.write_text("".join(sample.read_text().splitlines(keepends=True)[:2]) + '{"kind": "error", "status": 401}\n')
    driver.open(sample)
    (run,) = testing.read(relay(), sample)
    assert (run.verdict, run.cause, run.steps[0].framing) == ("running", "between_steps", "failed")


class Line(Fields):
    said: str = ""


class Typed:
    def decode(self, record):
        return plugin.Content(plugin.Kind.TEXT, record.said or record.whole()["else"]), plugin.AttemptEnded("stop")


def test_a_plug_in_may_have_only_the_fields_that_it_names_parsed(sample):
    sample.write_text('{"said": "one"}\n{"said": 2, "else": "two"}\n')
    typed = relay()._replace(
        match=lambda start: plugin.Match.CERTAIN, open=lambda start: plugin.Log(Typed, fields=Line)
    )
    (run,) = testing.read(typed, sample)
    assert [(step.framing, step.text) for step in run.steps] == [("complete", "one"), ("complete", "two")]


def test_the_manual_names_all_that_is_promised():
    names = (*plugin.__all__, *plugin.fields.__all__, *paths.__all__, *stores.__all__, *testing.__all__)
    assert [name for name in names if not re.search(rf"\b{name}\b", MANUAL)] == []


def test_the_import_contracts_cover_every_format():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    ours = {f"inspector.formats.{each.parent.name}" for each in ROOT.glob("inspector/formats/*/__init__.py")}
    assert len(ours) == len(FORMATS)
    assert [set(each.get("modules") or each["source_modules"]) for each in contracts[-3:-1]] == [ours, ours]


def test_a_plug_in_is_cached_with_no_work_of_its_own(installed, program):
    path = recordings.ROOT / "codex-exec/0.177.3/retry_success.jsonl"
    site = shutil.copytree(installed, program.home / "site")
    claims_it = "FORMAT = FORMAT._replace(match=lambda start: plugin.Match.CERTAIN, open=lambda start: say(start))\n"
    says = "say = lambda start: os.write(2, b'opened') and plugin.Log(RelayDecoder)\nimport os\n"
    (site / "yog_relay.py").write_text(MODULE + says + claims_it)
    other = recordings.ROOT / "tails.jsonl"
    first, second = (program.process("list", other, path, "--json", env={"PYTHONPATH": site}) for _ in range(2))
    assert ("opened" in first.stderr, "opened" in second.stderr, first.stdout) == (True, False, second.stdout)
    # It does not win a tie against a built-in format.
    assert {each["path"]: each["source"] for each in json.loads(second.stdout)["conversations"]} == {
        str(other): "relay",
        str(path): "codex",
    }
