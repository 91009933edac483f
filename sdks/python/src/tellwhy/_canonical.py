"""The form in which the server compares text. `sdks/prompt-hashes.json` holds both to the same results."""

import json
import math
import re
import unicodedata
from decimal import Decimal

_MAX_LAYERS = 4  # of JSON inside a string inside JSON
_MAX_DEPTH = 127

# Unicode's White_Space. Python's own idea of it also has the four separators.
_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_SPACES = re.compile(f"[{_SPACE}]+")
_SEPARATORS = "\x1c\x1d\x1e\x1f"

_OPENING = re.compile(rf'\{{(?=[{_SPACE}]*")|\[(?=[{_SPACE}]*\{{)')
_GAP = re.compile(r"[ \t\n\r]*")
_SCALAR = re.compile(r"true|false|null|(-?(?:0|[1-9][0-9]*))((?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)")
# As much of a string as is valid. A surrogate is valid only in a pair.
_STRING = re.compile(
    r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u(?i:d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2}|(?!d[89a-f])[0-9a-f]{4}))*+'
)


def canonical(text: str, layer: int = 0) -> str:
    """NFC, with each JSON object compact and sorted, each run of whitespace one space, and none at either end."""
    text = text.strip(_SPACE)
    if layer < _MAX_LAYERS and ("{" in text or text.startswith("[")):
        text = _sort_json(text, layer)
    text = unicodedata.normalize("NFC", text)
    if any(separator in text for separator in _SEPARATORS):
        return _SPACES.sub(" ", text)
    return " ".join(text.split())


def _sort_json(text: str, layer: int) -> str:
    """Rewrites the text if it is JSON, and otherwise each object, or array of objects, inside it."""
    pieces: list[str] = []
    copied = at = 0
    while True:
        if at == 0 and text.startswith(("{", "[")):
            start = 0
        elif opening := _OPENING.search(text, at):
            start = opening.start()
        else:
            return "".join(pieces) + text[copied:]
        reader = _Reader(text, start, layer)
        try:
            pieces += [text[copied:start], reader.value(0)]
            copied = reader.at
        except _NotJson:
            pass
        at = max(reader.at, start + 1)


class _NotJson(Exception):
    pass


class _Reader:
    """Reads JSON into its canonical form. `json` takes other numbers than the server, and fails at other places."""

    def __init__(self, text: str, at: int, layer: int) -> None:
        self.text, self.at, self.layer = text, at, layer

    def value(self, depth: int) -> str:
        first = self._peek()
        if first == '"':
            return self._quoted(self._string())
        if first not in ("{", "["):
            return self._scalar()
        if depth == _MAX_DEPTH:
            raise _NotJson
        self.at += 1
        if first == "[":
            values: list[str] = []
            while self._has_more("]", bool(values)):
                values.append(self.value(depth + 1))
            return f"[{','.join(values)}]"
        entries: dict[str, str] = {}
        while self._has_more("}", bool(entries)):
            key = self._string()
            self._expect(":")
            entries[key] = self.value(depth + 1)
        return "{" + ",".join(f"{self._quoted(key)}:{entries[key]}" for key in sorted(entries)) + "}"

    def _peek(self) -> str:
        if gap := _GAP.match(self.text, self.at):
            self.at = gap.end()
        return self.text[self.at : self.at + 1]

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise _NotJson
        self.at += 1

    def _has_more(self, closing: str, needs_comma: bool) -> bool:
        if self._peek() == closing:
            self.at += 1
            return False
        if needs_comma:
            self._expect(",")
        return True

    def _string(self) -> str:
        self._peek()
        if not (valid := _STRING.match(self.text, self.at)):
            raise _NotJson
        self.at = valid.end()
        if not self.text.startswith('"', self.at):
            # The server reads the four places of an escape before it finds fault with them.
            self.at += 5 if self.text.startswith("\\u", self.at) else 0
            raise _NotJson
        self.at += 1
        return str(json.loads(valid[0] + '"'))

    def _quoted(self, text: str) -> str:
        return json.dumps(canonical(text, self.layer + 1), ensure_ascii=False)

    def _scalar(self) -> str:
        if not (scalar := _SCALAR.match(self.text, self.at)):
            raise _NotJson
        self.at = scalar.end()
        written, whole, rest = scalar.group(0, 1, 2)
        if whole is None or (not rest and len(whole) <= 20 and -(2**63) <= int(whole) < 2**64):
            return written
        if not math.isfinite(number := float(written)):
            raise _NotJson
        return format(Decimal(repr(number)), "f").removesuffix(".0")
