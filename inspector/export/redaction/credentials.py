"""Finds the secrets that their own shape or place gives away: tokens, headers, URLs and commands' passwords."""

import re
from collections.abc import Iterator

from inspector.export.redaction.searching import CUT, GAP, PLACEHOLDER, QUOTE, SPACE, Text, is_cut

_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4}))"
_MIXED = r"(?=[a-zA-Z]{0,19}[0-9]|[A-Za-z0-9]{20}|[a-z]{0,19}[A-Z][a-z])"
# Each row has prefixes, what must follow one, and the fewest characters that follow it in a whole token.
_PREFIXES = (
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", "", 12),
    ("sk- xai- pplx- gsk_ hf_ r8_ npm_ csk- tvly- nvapi- pcsk_ lsv2_ ntn_ sbp_ figd_ pul-", _MIXED, 20),
    ("AIza ya29. GOCSPX- ATATT3 PMAK- dp.pt. dp.st.", "", 20),
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glcbt- gloas- glsa_", "", 16),
    ("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", "", 10),
    ("hooks.slack.com", r"\\?/services\\?/\w{1,20}\\?/\w{1,20}\\?/", 10),
    ("SG.", r"[\w-]{22}\.", 20),
    ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_ pypi-AgE dckr_pat_ doo_v1_ dop_v1_ dor_v1_ shpat_ hvs.", "", 16),
    ("AGE-SECRET-KEY- lin_api_ sntrys_ sntryu_ rubygems_ tskey- ops_eyJ", "", 16),
)
_TOKEN = re.compile(
    rf"{_WORD_START}(?P<secret>"
    + "".join(
        rf"(?:{'|'.join(map(re.escape, prefixes.split()))}){then}(?:[\w-]{{{least},}}+|[\w-]{{3,}}+{CUT})|"
        for prefixes, then, least in _PREFIXES
    )
    + rf"A[KS]IA(?:[A-Z0-9]{{16}}\b|[A-Z0-9]{{3,15}}{CUT})"
    + r"|eyJ[\w-]{8,}+(?P<signed>(?:\.[\w-]++){1,4}+)?)",
    re.ASCII,
)
_TOKEN_WORDS = list({each[:3].lower() for row in (*_PREFIXES, ("AKIA ASIA eyJ",)) for each in row[0].split()})
_HEADER = re.compile(
    rf"(?:(?P<named>authorization(?:{QUOTE})?\]?{SPACE}[:=,]{SPACE}(?:{QUOTE})?(?:bearer|basic|token))|bearer)"
    r" {1,8}(?P<secret>(?:[\w.~+/=-]|\\/)++)",
    re.ASCII | re.IGNORECASE,
)
_URL = re.compile(
    r""":\\{0,3}/\\{0,3}/[^\s:/"'\\\[]{0,256}+:(?P<secret>[^\s/"'\\…]{1,256}(?=@)|[^\s/"'\\…]{1,256}+(?=…|\Z))"""
)
_MENTIONS_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|cred|[_.:]")

_NEXT = rf"(?: |{QUOTE},{GAP})"
"""Leads to the next argument, in a command line or in a list."""
_USER = rf"(?:{QUOTE})?[\w.@-]{{0,80}}+"
# The programs that take a password as an argument, and what comes directly before it.
_PASSWORD_OPTIONS = {
    "curl": rf"(?:-u{_NEXT}?|-user(?:=|{_NEXT})){_USER}:",
    "sshpass mongo login": rf"-p{_NEXT}?",
    "mysql mariadb": "-p",
    "redis-cli": f"-a{_NEXT}",
    "ldap": f"-w{_NEXT}",
    "sqlcmd zip ipmitool": f"-P{_NEXT}",
    "smbclient": f"-U{_NEXT}{_USER}%",
    "openssl": rf"-pass(?:in|out)?{_NEXT}(?:{QUOTE})?pass:",
}
_COMMANDS = [
    (
        programs.split(),
        re.compile(
            rf"""{option}(?:(?P<quote>{QUOTE})(?P<quoted>(?:(?!(?P=quote))[^\n…]){{1,200}}+)"""
            r"""|(?!-)(?P<secret>[^\s"'`\\…]++))"""
        ),
    )
    for programs, option in _PASSWORD_OPTIONS.items()
]
_PROGRAMS = " ".join(_PASSWORD_OPTIONS).split()
_COMMAND_LENGTH = 200
_ANOTHER_COMMAND = re.compile(r"""[;|&]|(?<![\\,])\n|(?<!\\)\\n|[ "']s(?:sh|cp|ftp)[ "'\\]""")


def credentials_in(text: Text) -> Iterator[tuple[int, int]]:
    for found in text.matches(_TOKEN, text.places_of(_TOKEN_WORDS)):
        if found["signed"] or not found[0].startswith("eyJ"):
            yield found.span("secret")
    headers = text.matches(_HEADER, text.places_of(("authorization", "bearer")))
    yield from (found.span("secret") for found in headers if _is_secret_header(found))
    urls = text.matches(_URL, text.places_of((":/", ":\\")))
    yield from (found.span("secret") for found in urls if _is_password_in_url(found))
    for programs, option in _COMMANDS if text.has(_PROGRAMS) else ():
        for found in option.finditer(text.text) if text.has(programs) else ():
            group = "quoted" if found["quoted"] else "secret"
            if not PLACEHOLDER.fullmatch(found[group]) and _is_option_of(programs, text.text, found.start()):
                yield found.span(group)


def _is_secret_header(found: re.Match[str]) -> bool:
    value = found["secret"]
    is_word = re.fullmatch(r"[A-Z]?[a-z-]{1,19}\.?|[A-Z_]+", value) is not None
    if found["named"]:
        return not is_word or not _MENTIONS_SECRET.search(value)
    return not is_word and (len(value) >= 12 or is_cut(found))


def _is_password_in_url(found: re.Match[str]) -> bool:
    is_port = is_cut(found) and re.fullmatch(r"[0-9]{1,5}(?:\W.*)?", found["secret"])
    return not (is_port or PLACEHOLDER.fullmatch(found["secret"]))


def _is_option_of(programs: list[str], text: str, at: int) -> bool:
    before = text[max(0, at - _COMMAND_LENGTH) : at]
    start = max(before.rfind(each) for each in programs)
    begins_a_word = before.endswith((" ", '"', "'")) or (before.endswith(" -") and text.startswith("-user", at))
    return start >= 0 and begins_a_word and ("curl" in programs or not _ANOTHER_COMMAND.search(before, start))
