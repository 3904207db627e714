"""A secret that was recognised once leaves nowhere, and under CI no command prints one."""

import json

import pytest

from inspector.export.redaction.secrets import Redactor
from tests.support.claude import calling, prompt, reply, result, write_session

VALUE = "Hunt" + "er2" + "Zq9x"
SHAPES = [
    '["tool", "--token", "@"]',
    '[\n  "--db-password",\n  "@"\n]',
    "sshpass -p @ ssh box",
    "sshpass -p '@' ssh box",
    '["sshpass","-p","@","ssh"]',
    "mysql -u root -p@ shop",
    "docker login -u me -p @",
    "redis-cli -a @",
    "openssl rsa -passin pass:@",
    "**Password:** `@`",
    "**API_KEY**: @@",
    "| Password | `@` |",
    "<password>@</password>",
    '<add key="ApiKey" value="@"/>',
    "<name>db.password</name>\n<value>@</value>",
    "- name: DB_PASSWORD\n  value: @",
    '+- name: DB_PASSWORD\n+  value: "@"',
    '{"name": "API_TOKEN", "value": "@"}',
]
HARMLESS = [
    "sshpass -e ssh -p 2222 box",
    "docker login && mkdir -p build/output",
    "mysql -P 3306 -p shop",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
    "| Token | Description |",
    '["--token", "--verbose"]',
    "<token>${TOKEN}</token>",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_value_beside_its_name_goes_also_when_it_is_escaped(shape):
    text = shape.replace("@", VALUE)
    assert [each for each in (text, json.dumps(text)) if VALUE in Redactor()(each)] == []


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_like_one_stays(text):
    assert Redactor()(text) == text


def test_so_does_one_in_parsed_json():
    given = {"command": ["tool", "--token", VALUE], "env": [{"name": "DB_PASSWORD", "value": f"{VALUE}2"}]}
    assert VALUE not in str(Redactor().json(given))


@pytest.fixture
def path(tmp_path):
    """The value stands bare before the place that shows it to be a secret."""
    export = calling(given={"command": f"export DB_PASSWORD={VALUE}"})
    write = calling("Write", {"file_path": "/work/f", "content": f"{VALUE}\npassword: {VALUE}\n"}, "t2", key="m2")
    failed = result(f"error: password={VALUE} was refused", failed=True)
    rows = (prompt(f"Log in with {VALUE}"), export, failed, write, result("File created successfully", "t2"))
    return write_session(tmp_path, *rows, reply(key="m3"))


@pytest.mark.parametrize("command", ["show", "show --json", "export", "export --format otlp --content", "steps --csv"])
def test_it_goes_from_all_of_what_is_made_to_be_handed_on(path, program, command):
    assert VALUE not in program(*command.split(), path).stdout
    assert VALUE in program(*command.split(), path, "--no-redact").stdout


@pytest.mark.parametrize(
    "command",
    ["steps", "steps --jsonl --content", "errors --tools", "changes --patch", "changes --json", "search Hunt"],
)
def test_under_ci_it_goes_from_every_command(path, program, command):
    done = program.process(*command.split(), path, env={"CI": "true"})
    assert (VALUE in done.stdout, "[redacted]" in done.stdout, "1 secret was" in done.stderr) == (False, True, True)
    assert VALUE in program(*command.split(), path, "--no-redact", env={"CI": "true"}).stdout
    assert VALUE in program(*command.split(), path).stdout


@pytest.mark.parametrize("more", [(), ("--json",)])
def test_under_ci_it_goes_from_follow(path, program, more):
    printed = program("follow", path, "--all", *more, env={"CI": "true"}).stdout
    assert (VALUE in printed, "[redacted]" in printed) == (False, True)
