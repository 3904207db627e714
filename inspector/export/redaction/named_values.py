"""Finds the values that stand beside a secret's name."""

import re
from collections.abc import Iterator

from inspector.export.redaction.searching import GAP, PLACEHOLDER, QUOTE, SPACE, Text, is_cut

_NAME = (
    r"(?P<name>(?i:(?P<password>pass(?:word|wd|phrase)|_pass|_pwd)|secret|token|credentials?|_auth"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[_-]?key)|(?P<any_key>_KEY))"
    r"(?i:_(?:[0-9]{1,2}|base|value|prod|dev|test|staging))?"
)
_KEYWORDS = (
    *("pass", "_pass", "_pwd", "secret", "token", "credential", "_auth", "_key"),
    *("api", "access", "private", "account", "signing", "encryption", "master", "license"),
)
SECRET_NAME = re.compile(_NAME + r"\Z")
_SIGNS = (
    rf"(?:{QUOTE}\]?|\*\*|__)?{SPACE}(?:: ?str(?:ing)? ?=|:=|=>|=(?!=)|:(?!:))(?:\*\*(?= )|__(?= ))?{SPACE}",
    # A name and a value as a pair, as Kubernetes and many settings files have them.
    rf"(?:{QUOTE})?,?{GAP}[+-]?{SPACE}(?:{QUOTE})?[Vv]alue(?:{QUOTE})?{SPACE}[:=]{SPACE}",
    rf"(?:</(?:name|key)>{GAP}<(?:value|string))?>(?:<!\[CDATA\[)?(?=[^<\n]{{1,200}}</|[^\]\n]{{1,200}}\]\]>)",
    # A cell of a Markdown table, if it looks like no word.
    r"[`*]{0,2} {1,40}\| {1,40}(?=`|[A-Za-z]{1,40}+[0-9]\S{0,200}+ {1,40}\|)",
)
_VALUE = (
    rf"(?:(?P<quote>{QUOTE})(?![\s,)}}\]])(?P<quoted>(?:(?!(?P=quote))(?:\\++[^\n]?|[^\n\\…]))++)"
    # In an environment file, a password may hold the punctuation that elsewhere ends a value.
    r"""|(?P<bare>(?:(?<=PASSWORD=)|(?<=_PASS=)|(?<=SECRET=))\w[^\s"'`\\…]*(?<![,;()\[])(?:\\/[\w+=]*+)*+"""
    r"""|(?:[^\s"'`\\,;()\[\]{}<>…&]|\\/|&(?![\w-]{1,40}=|&))++))"""
)
_ASSIGNMENT = re.compile(rf"{_NAME}(?P<sign>{'|'.join(_SIGNS)}){_VALUE}")
_OPTION = re.compile(rf"{_NAME}(?P<sign> (?!-)|{QUOTE},{GAP}(?={QUOTE}[^-])){_VALUE}")
_IN_AN_OPTION = re.compile(r"(?<![\w-])--(?!no-)(?:[a-z]+-){0,3}\Z")
_LONGEST_OPTION = 40
_NAME_IN_CODE = re.compile(r"[A-Za-z_]+\.?|[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)+")
_MENTIONS_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|cred|[_.:]")
_LINE_END = re.compile(r"""\Z|[\r\n…"]|\\[rn]""")


def named_values_in(text: Text) -> Iterator[tuple[int, int]]:
    places = text.places_of(_KEYWORDS)
    if not places:
        return
    for found in text.matches(_ASSIGNMENT, places):
        yield from _value_of(found, is_option=found["sign"] == "=" and _is_in_option(text.text, found.start()))
    for found in text.matches(_OPTION, [at for at in places if _is_in_option(text.text, at)]):
        yield from _value_of(found, is_option=False)


def _is_in_option(text: str, at: int) -> bool:
    return text[at - 1 : at] == "-" and _IN_AN_OPTION.search(text, max(0, at - _LONGEST_OPTION), at) is not None


def _value_of(found: re.Match[str], *, is_option: bool) -> Iterator[tuple[int, int]]:
    group = "quoted" if found["quoted"] else "bare"
    is_surely_a_value = found["quoted"] or ">" in found["sign"].replace("=>", "")
    if is_secret_literal(found, found[group], cut=is_cut(found)) and (
        is_surely_a_value or not _is_code(found, is_option)
    ):
        yield found.span(group)


def is_secret_literal(name: re.Match[str], value: str, *, cut: bool = False) -> bool:
    """Say whether a value under a secret's name is one, and not a placeholder, a count or a phrase."""
    if PLACEHOLDER.fullmatch(value):
        return False
    if name["password"]:
        return len(value) >= 3
    if value.isdigit():
        return len(value) >= 12
    if name["any_key"]:
        is_harmless = name.string.endswith(("PUBLIC", "CACHE", "PRIMARY", "SORT", "IDEMPOTENCY"), 0, name.start())
        return not is_harmless and (cut or len(value) >= 12)
    if " " in value and name["name"].lower() == "token":
        return False
    return len(value) >= (3 if cut else 6)


def _is_code(found: re.Match[str], is_option: bool) -> bool:
    """Say whether a value without quotes reads as an expression, a type or prose."""
    value, sign, following = found["bare"], found["sign"], found.string[found.end() : found.end() + 1]
    is_name = _NAME_IN_CODE.fullmatch(value) is not None
    if following in ("(", "[", "<") and (is_name or value.isidentifier()):
        return True
    if not is_name:
        return False
    if "alue" in sign or (sign == "=" and (found["name"].isupper() or is_option)):
        return False
    if _MENTIONS_SECRET.search(value) or following in (",", ")"):
        return len(value) < 40
    if len(value) >= 20 or sign == "=":
        return False
    return not (found["password"] and _LINE_END.match(found.string, found.end()))
