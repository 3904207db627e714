"""Fake secrets are built from pieces, so that nothing here is shaped like a key."""

import json
import time

import pytest

from inspector.export.redaction.secrets import Redactor

BODY = "Zq7" + "Wm4Kx9" * 6
WORD = "hunter" + "Zq7Wm4"
PREFIXES = ("sk ant api03 ", "sk proj ", "sk ", "glpat ", "xoxb ")
TOKENS = [
    *(prefix.replace(" ", "-") + BODY for prefix in PREFIXES),
    *(f"{prefix}_{BODY}" for prefix in ("ghp", "github_pat", "npm", "hf", "sk_live")),
    "AI" + "za" + BODY,
    "AK" + "IA" + "ZQ7W" * 4,
    ".".join(("ey" + "J" + "hbGciOiJIUzI1NiJ9", "ey" + "J" + BODY, BODY)),
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
KEY = "\n".join((BEGIN, BODY + "/+" + BODY, "+" + BODY, "Zq7W==", END))
SECRETS = [
    *(f"use\n{token} now" for token in TOKENS),
    KEY,
    KEY.partition("\n")[2],
    "\n".join(f"+{line}" for line in KEY.split("\n")),
    "\n".join(f"{at:6}→{line}" for at, line in enumerate(KEY.split("\n"))),
    f"curl -H 'Authorization: Bearer {BODY}'",
    f'{{"Authorization": "Basic {BODY}=="}}',
    f"curl -s -u me:{WORD} localhost",
    f"postgres://me:{WORD}@db/app",
    f"redis://:{WORD}@1@db",
    f"export DB_PASSWORD={WORD}\nls",
    f"DB_PASSWORD=Ab1#;({WORD}",
    f'PASSWORD="two {WORD}"',
    f'{{"password": "a\\"{WORD}"}}',
    f"aws_secret_access_key = {BODY}/{BODY}",
    f"  apiKey: '{BODY}',",
    f"x-api-key: {BODY}",
    f"login --password {WORD} -v",
    f"GET /a?access_token={BODY}&page=2",
    f"STRIPE_KEY={BODY}",
    f"\x1b[1mTOKEN\x1b[0m=\x1b[31m{WORD}\x1b[0m",
    f"gh\x1b[01;31m\x1b[Kp_\x1b[m{BODY}",
]
WITH_A_START = [text for text in SECRETS if not text.startswith(BODY)]
ORDINARY = [
    "commit " + "9f86d081" * 5,
    "00000000-0000-4000-8000-000000000001 msg_01XFDUDYJgAACzvnptvVoYEL toolu_01A09q90qw90lq917835lq9",
    'max_tokens=4096 "input_tokens": 5 MAX_TOKEN=100000 token_count: 12345678',
    "token = get_token()",
    "token = self.token\npassword = args.password\nsecret = os.environ['SECRET']",
    "PASSWORD=os.getenv('A') f(SECRET=None, b=1)",
    "connect(password=password, token=token)",
    "def login(password: str, token: Optional[str] = None):",
    'API_KEY=$API_KEY TOKEN="${TOKEN}" PASSWORD=<yours> PWD=/work',
    "if token == expected_value: pass",
    "Unexpected token: identifier. The bearer token has expired.",
    "http://localhost:8080/a@b ssh://git@host:22/x http://localhost:8080",
    "task-0123456789abcdef0123456789 npm_config_registry sk-learn-is-a-library-for-this",
    'print("\\x1b[31m")',
    f"if line == '{BEGIN}': return",
]


@pytest.mark.parametrize("escapes", [0, 1, 2])
@pytest.mark.parametrize("text", SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_replaced_however_often_it_was_escaped(text, escapes):
    for _ in range(escapes):
        text = json.dumps(text, ensure_ascii=False)
    redactor = Redactor()
    clean = redactor(text)
    assert "zq7" not in clean.lower()
    assert (redactor(clean), redactor.count) == (clean, 1)
    if escapes:
        json.loads(clean)


@pytest.mark.parametrize("mark", ["", "…"])
@pytest.mark.parametrize("text", WITH_A_START, ids=range(len(WITH_A_START)))
def test_a_secret_that_was_cut_short_is_replaced(text, mark):
    assert [end for end in range(len(text)) if "zq7wm4" in Redactor()(text[:end] + mark).lower()] == []


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert (Redactor()(text), Redactor()(json.dumps(text))) == (text, json.dumps(text))


def test_a_json_value_is_cleaned_by_its_keys_too_and_a_secret_counts_once():
    redactor = Redactor()
    value = {"password": WORD, "input_tokens": 5, "said": [TOKENS[0], TOKENS[0][:25] + "…"]}
    assert redactor.json(value) == {"password": "[redacted]", "input_tokens": 5, "said": ["[redacted]", "[redacted]…"]}
    assert redactor.count == 2


HOSTILE = [
    *("a", "\\", " ", "sk-", "eyJ", "eyJaaaaaaaa-", "token=", 'token="', "token=a&", "token ", "bearer ", "://a:"),
    *("://", "curl ", "curl -u ", "\x1b[", "\x1b[1;", "\\x1b[1", "-", "a" * 15 + " ", "a" * 16 + "\n", BEGIN, "1"),
    *("1" * 15 + "\n", "authorization:", "token=a.", "password=${", "SECRET=a(", "SECRET=a((((((((("),
]


@pytest.mark.parametrize("piece", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_text_takes_linear_time(piece):
    started = time.process_time()
    Redactor()(f"{BEGIN} password={piece * (50_000 // len(piece))}")
    Redactor()(f"{BEGIN} x {piece * (50_000 // len(piece))}")
    assert time.process_time() - started < 1.5
