"""Hexadecimal weights, taken out of a text before MLIR parses it: to run on, or to put back after it prints.

MLIR would hold each of them up to five times over on the way.
"""

import binascii
import math
import re
from dataclasses import dataclass
from typing import BinaryIO

SMALLEST = 1 << 20  # digits of a literal that is set aside, and of the blocks in which it is written back

_DIGITS = rb"([0-9A-Fa-f]{%d,}+)" % SMALLEST
_DENSE = re.compile(rb'dense<"0x%s">(?= : tensor<((?:\d+x)++)(?:b?f|[su]?i)(8|16|32|64)>)' % _DIGITS)
_BLOB = re.compile(rb': "0x[0-9A-Fa-f]{8}%s"' % _DIGITS)  # it starts with its alignment
_STAND_IN = re.compile(rb'dense_resource<weights_([0-9A-F]{64})>|([0-9A-F]{64})(?=")')
_SECTION = re.compile(rb"\n\{-#\s*dialect_resources:\s*\{\s*builtin:\s*(?=\{)")
_ENTRY = re.compile(rb'(?:\{|",)\s*([A-Za-z_][\w$.]*):\s*"0x(?:0[1248]|[1248]0)000000')  # and its alignment
_SECTION_END = re.compile(rb'"\s*\}\s*\}\s*#-\}\s*')


@dataclass
class Lightened:
    """`text` has a resource with no data for each `dense` literal, and a hash for each resource's data."""

    text: bytes
    weights: dict[bytes, memoryview]  # by hash, so that equal constants stay equal

    def restore(self, printed: bytes, file: BinaryIO) -> None:
        """Write what MLIR printed, with the weights as it would have printed them."""
        done = 0
        for found in _STAND_IN.finditer(printed):
            if (digits := self.weights.get(found[1] or found[2])) is not None:
                before, after = (b'dense<"0x', b'">') if found[1] else (b"", b"")
                file.write(printed[done : found.start()] + before)
                for at in range(0, len(digits), SMALLEST):
                    file.write(bytes(digits[at : at + SMALLEST]).upper())
                file.write(after)
                done = found.end()
        file.write(printed[done:])


def lighten(text: bytes) -> Lightened:
    """A literal whose size is wrong stays for MLIR to refuse, and a splat for the rules to fold."""
    view, done = memoryview(text), 0
    pieces: list[memoryview | bytes] = []
    weights: dict[bytes, memoryview] = {}

    def set_aside(digits: memoryview, span: tuple[int, int], stand_in: bytes) -> None:
        import hashlib

        nonlocal done
        key = hashlib.sha256(digits).hexdigest().upper().encode()
        weights[key] = digits
        pieces.extend((view[done : span[0]], stand_in % key))
        done = span[1]

    for found in _DENSE.finditer(text):
        digits, each = view[slice(*found.span(1))], int(found[3]) // 4
        count = math.prod(map(int, found[2].split(b"x")[:-1]))
        if len(digits) == count * each and digits[each:] != digits[:-each]:
            set_aside(digits, found.span(), b"dense_resource<weights_%s>")
    if (resources := text.find(b"{-#", done)) >= 0:
        for found in _BLOB.finditer(text, resources):
            if len(digits := view[slice(*found.span(1))]) % 2 == 0:
                set_aside(digits, found.span(1), b"%s")
    return Lightened(b"".join([*pieces, view[done:]]) if weights else text, weights)


def split_resources(text: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The text less its resources, and their data by name. Any unusual or faulty ones all stay for MLIR."""
    if not (section := _SECTION.match(text, max(text.find(b"\n{-#"), 0))):
        return text, {}
    view, end, blobs = memoryview(text), section.end(), {}
    while (entry := _ENTRY.match(text, end)) and (end := text.find(b'"', entry.end())) >= 0:
        try:
            blobs[entry[1].decode()] = binascii.a2b_hex(view[entry.end() : end])
        except binascii.Error:
            return text, {}
    return (text[: section.start()], blobs) if end >= 0 and _SECTION_END.fullmatch(text, end) else (text, {})
