"""Checkpoints as nested lists, read and written as docs/checkpoints.md describes them."""

import struct
import zlib

import numpy as np

TYPES = ["group", "text", "<f8", "<f4", "<i8", "<i4", "<i2", "i1", "<u8", "<u4", "<u2", "u1"]
HEADER = 24


class Group(list):
    """[name, value] pairs. A path such as "a/0/b" finds a value by names and places."""

    def find(self, path):
        first, _, rest = path.partition("/")
        pair = self[int(first)] if first.isdigit() else next(p for p in self if p[0] == first)
        return pair[1].find(rest) if rest else pair

    def get(self, path):
        return self.find(path)[1]

    def set(self, path, value):
        self.find(path)[1] = value


def resealed(data):
    body = bytearray(data[:-4])
    body[16:HEADER] = struct.pack("<Q", len(data))
    return bytes(body) + struct.pack("<I", zlib.crc32(body))


def parse(data):
    group, at = Group(), 0
    while at < len(data):
        name = data[at + 1 : (at := at + 1 + data[at])].decode()
        kind, size = struct.unpack_from("<BQ", data, at)
        content = data[at + 9 : (at := at + 9 + size)]
        if kind < 2:
            group.append([name, content.decode() if kind else parse(content)])
        else:
            group.append([name, np.frombuffer(content, TYPES[kind])])
    return group


def serialise(group):
    pieces = []
    for name, value in group:
        if isinstance(value, np.ndarray):
            kind, content = TYPES.index(value.dtype.str.lstrip("|"), 2), value.tobytes()
        else:
            kind, content = (1, value.encode()) if isinstance(value, str) else (0, serialise(value))
        pieces += bytes([len(name)]), name.encode(), struct.pack("<BQ", kind, len(content)), content
    return b"".join(pieces)


def edited(checkpoint, edit):
    """The checkpoint after `edit` has changed its records in place."""
    records = parse(checkpoint[HEADER:-4])
    edit(records)
    return resealed(checkpoint[:HEADER] + serialise(records) + checkpoint[-4:])
