"""Replaces the secrets in text that is going to be handed on. It is a safeguard, and no guarantee.

Text may arrive cut short, escaped as JSON once or twice, coloured, or as the lines of a diff, and the patterns allow
for each. Every repetition is bounded, or is consumed whether or not it is replaced, so the time is linear.
"""

import re
from itertools import pairwise
from typing import Any

from inspector.present.text import without_csi, without_spelled_csi
from inspector.present.units import plural

REDACTED = "[redacted]"
_DEEPEST = 260  # The JSON writer gives up at 255 levels.
_CUT = r"(?=…|\Z)"
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4}))"
_QUOTE = r"""\\{0,7}+["'`]"""
_SPACE = r"(?:[ \t]|\\t){0,40}+"

# Each prefix has the fewest characters that follow it in a whole token.
_PREFIXES = {
    r"sk-(?:ant|proj|svcacct|admin|or)-": 12,
    r"(?:sk-|xai-|pplx-|gsk_|hf_|r8_|npm_)(?=[a-zA-Z]{0,19}[0-9]|[A-Za-z0-9]{20}|[a-z]{0,19}[A-Z][a-z])": 20,
    r"AIza|ya29\.|GOCSPX-": 20,
    r"gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt|oas)-": 16,
    r"xox[abeprs]-|xapp-|hooks\.slack\.com\\?/services\\?/\w{1,20}\\?/\w{1,20}\\?/": 10,
    r"[sr]k_(?:live|test)_|whsec_|pypi-AgE|dckr_pat_|do[opr]_v1_|shpat_|hvs\.|AGE-SECRET-KEY-": 16,
}
_TOKEN = re.compile(
    rf"(?=[AGdeghnprswxy]){_WORD_START}(?P<secret>"
    + "".join(rf"(?:{prefix})(?:[\w-]{{{least},}}+|[\w-]{{3,}}+{_CUT})|" for prefix, least in _PREFIXES.items())
    + rf"A[KS]IA(?:[A-Z0-9]{{16}}\b|[A-Z0-9]{{3,15}}{_CUT})"
    + r"|eyJ[\w-]{8,}+(?P<signed>(?:\.[\w-]++){1,4}+)?)",
    re.ASCII,
)
_HEADER = re.compile(
    rf"(?:(?P<named>authorization(?:{_QUOTE})?\]?{_SPACE}[:=,]{_SPACE}(?:{_QUOTE})?(?:bearer|basic|token))|bearer)"
    r" {1,8}(?P<secret>(?:[\w.~+/=-]|\\/)++)",
    re.ASCII | re.IGNORECASE,
)
_URL = re.compile(
    r""":\\{0,3}/\\{0,3}/[^\s:/"'\\\[]{0,256}+:(?P<secret>[^\s/"'\\…]{1,256}(?=@)|[^\s/"'\\…]{1,256}+(?=…|\Z))"""
)
_USER_OPTION = re.compile(
    rf"""curl [^\n]{{0,200}}?(?<= )(?:-u ?|--user[ =])(?:{_QUOTE})?[\w.@-]{{0,80}}+:(?P<secret>[^\s"'\\…]++)"""
)

_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_LINE_GAP = r"(?:\\{1,8}+[nrt]?+|[^A-Za-z\\]){0,24}?"  # This is a line break, with any diff mark or line number.
_KEY_LINE = rf"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,80}}+|{_BASE64}{{16,}}+)"
_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = re.compile(
    rf"(?:(?P<begin>-----BEGIN {_KEY_LABEL})|(?={_BASE64}{{16}}))"
    rf"(?P<secret>(?>{_LINE_GAP}{_KEY_LINE})*+"
    rf"(?:(?=\s|\\{{1,8}}[nr]){_LINE_GAP}{_BASE64}{{1,15}}+(?=…|\Z|(?:\\+n|\s)[^A-Za-z]{{0,16}}-----END ))?)"
    rf"(?=(?P<end>{_LINE_GAP}-----END {_KEY_LABEL})|)"
)

_NAME = (
    r"(?P<name>(?i:(?P<password>pass(?:word|wd|phrase)|_pass|_pwd)|secret|token|credentials?|_auth"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[_-]?key)|(?P<any_key>_KEY))"
    r"(?i:_(?:[0-9]{1,2}|base|value|prod|dev|test|staging))?"
)
_SECRET_NAME = re.compile(_NAME + r"\Z")
_ASSIGNMENT = re.compile(
    rf"(?=[_acelmpstACELMPST])(?P<option>(?:(?<=--)|(?<=--api-)|(?<=--auth-)|(?<=--access-)|(?<=--client-)))?{_NAME}"
    rf"(?P<sign>(?:{_QUOTE}\]?)?{_SPACE}(?:: ?str(?:ing)? ?=|:=|=>|=(?!=)|:(?!:)){_SPACE}|(?(option) (?!-)|(?!)))"
    rf"(?:(?P<quote>{_QUOTE})(?![\s,)}}\]])(?P<quoted>(?:(?!(?P=quote))(?:\\++[^\n]?|[^\n\\…]))++)"
    # In an environment file, a password may hold the punctuation that elsewhere ends a value.
    r"""|(?P<bare>(?:(?<=PASSWORD=)|(?<=_PASS=)|(?<=SECRET=))\w[^\s"'`\\…]*(?<![,;()\[])(?:\\/[\w+=]*+)*+"""
    r"""|(?:[^\s"'`\\,;()\[\]{}<>…&]|\\/|&(?![\w-]{1,40}=|&))++))"""
)
_PLACEHOLDER = re.compile(
    r"\[redacted.*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]*|\$[{(].*|[<{].*[>}]|%[s(].*|[*x.]+"
    r"|(?i:true|false|null|none|nil|undefined|str|string|bytes|any|include|required|optional|await|new)"
)
_NAME_IN_CODE = re.compile(r"[A-Za-z_]+\.?|[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)+")
_MENTIONS_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|cred|[_.:]")
_LINE_END = re.compile(r"""\Z|[\r\n…"]|\\[rn]""")
_NOT_IDENTIFYING = re.compile(r"\\{1,8}[nrt]|[\W_]")


class Redactor:
    """Replaces each secret with `[redacted]`, and counts the distinct ones. It also drops colour codes.

    One that is not `enabled` drops the colour codes and keeps the secrets.
    """

    def __init__(self, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._found: set[str] = set()

    @property
    def count(self) -> int:
        """The number of distinct secrets so far. A secret and a copy of it that was cut short are one."""
        return sum(not later.startswith(each) for each, later in pairwise((*sorted(self._found), "")))

    def __call__(self, text: str) -> str:
        """Return the text without its secrets. Call this before cutting or escaping the text."""
        text = without_csi(text)
        if not self.enabled:
            return text
        # A spelled-out colour code may be part of a program, so it goes only if there is a secret that it may split.
        joined = without_spelled_csi(text)
        redacted = self._replace_all(joined)
        return text if redacted == joined else redacted

    def json(self, value: Any, depth: int = 0) -> Any:
        """Return a copy of a JSON value with every string cleaned, and with the values of secret keys replaced."""
        if type(value) is str:
            return self(value)
        if not isinstance(value, dict | list | tuple):
            return value
        if depth > _DEEPEST:
            return "…"
        if isinstance(value, dict):
            return {self.json(key): self._member(key, each, depth + 1) for key, each in value.items()}
        return [self.json(each, depth + 1) for each in value]

    def _member(self, key: object, value: object, depth: int) -> Any:
        value = self.json(value, depth)
        name = _SECRET_NAME.search(key) if self.enabled and isinstance(key, str) else None
        if name and type(value) in (str, int) and _is_secret_literal(name, str(value)):
            return self._note(str(value))
        return value

    def _replace_all(self, text: str) -> str:
        if "PRIVATE KEY" in text:
            text = _PRIVATE_KEY.sub(self._private_key, text)
        text = _TOKEN.sub(self._token, text)
        text = _HEADER.sub(self._header, text)
        text = _URL.sub(self._url_password, text)
        text = _USER_OPTION.sub(self._url_password, text)
        return _ASSIGNMENT.sub(self._assignment, text)

    def _note(self, secret: str) -> str:
        self._found.add(_NOT_IDENTIFYING.sub("", secret) or secret)
        return REDACTED

    def _replace(self, found: re.Match[str], group: str = "secret") -> str:
        """Replace a group that ends the match."""
        return found.string[found.start() : found.start(group)] + self._note(found[group])

    def _private_key(self, found: re.Match[str]) -> str:
        if not (found["secret"] and (found["begin"] or found["end"])):
            return found[0]
        # A diff keeps its number of added and removed lines.
        marks = re.findall(r"\n[+-]", found["secret"])
        is_diff = len(marks) == found["secret"].count("\n")
        return self._replace(found) + ("".join(marks) if is_diff else "")

    def _token(self, found: re.Match[str]) -> str:
        is_plain_base64 = found[0].startswith("eyJ") and not found["signed"]
        return found[0] if is_plain_base64 else self._replace(found)

    def _header(self, found: re.Match[str]) -> str:
        value = found["secret"]
        is_word = re.fullmatch(r"[A-Z]?[a-z-]{1,19}\.?|[A-Z_]+", value) is not None
        if found["named"]:
            is_secret = not is_word or not _MENTIONS_SECRET.search(value)
        else:
            is_secret = not is_word and (len(value) >= 12 or _is_cut(found))
        return self._replace(found) if is_secret else found[0]

    def _url_password(self, found: re.Match[str]) -> str:
        is_port = _is_cut(found) and re.fullmatch(r"[0-9]{1,5}(?:\W.*)?", found["secret"])
        return found[0] if is_port or _PLACEHOLDER.fullmatch(found["secret"]) else self._replace(found)

    def _assignment(self, found: re.Match[str]) -> str:
        if found["quoted"]:
            is_secret = _is_secret_literal(found, found["quoted"], is_cut=_is_cut(found))
            return self._replace(found, "quoted") if is_secret else found[0]
        is_secret = _is_secret_literal(found, found["bare"], is_cut=_is_cut(found)) and not _is_code(found)
        return self._replace(found, "bare") if is_secret else found[0]


def _is_cut(found: re.Match[str]) -> bool:
    return found.string[found.end() : found.end() + 1] in ("", "…")


def _is_secret_literal(name: re.Match[str], value: str, *, is_cut: bool = False) -> bool:
    """Say whether a value under a secret's name is one, and not a placeholder, a count or a phrase."""
    if _PLACEHOLDER.fullmatch(value):
        return False
    if name["password"]:
        return len(value) >= 3
    if value.isdigit():
        return len(value) >= 12
    if name["any_key"]:
        is_harmless = name.string.endswith(("PUBLIC", "CACHE", "PRIMARY", "SORT", "IDEMPOTENCY"), 0, name.start())
        return not is_harmless and (is_cut or len(value) >= 12)
    if " " in value and name["name"].lower() == "token":
        return False
    return len(value) >= (3 if is_cut else 6)


def _is_code(found: re.Match[str]) -> bool:
    """Say whether a value without quotes reads as an expression, a type or prose."""
    value, sign, following = found["bare"], found["sign"], found.string[found.end() : found.end() + 1]
    is_name = _NAME_IN_CODE.fullmatch(value) is not None
    if following in ("(", "[", "<") and (is_name or value.isidentifier()):
        return True
    if not is_name:
        return False
    if sign == "=" and (found["name"].isupper() or found["option"] is not None):
        return False
    if _MENTIONS_SECRET.search(value) or following in (",", ")"):
        return len(value) < 40
    if len(value) >= 20 or sign == "=":
        return False
    return not (found["password"] and _LINE_END.match(found.string, found.end()))


def replaced_in_words(count: int) -> str:
    return f"{plural(count, 'secret')} {'was' if count == 1 else 'were'} replaced"
