"""Finds the bodies of private keys, also where they are escaped as JSON, or are the lines of a diff."""

import re
from collections.abc import Iterator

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


def private_keys_in(text: str) -> Iterator[tuple[int, int]]:
    for found in _PRIVATE_KEY.finditer(text) if "PRIVATE KEY" in text else ():
        if found["secret"] and (found["begin"] or found["end"]):
            yield found.span("secret")
