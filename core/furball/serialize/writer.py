"""Writes values to a buffer, as JSON or as msgpack. Nothing else in this package knows either format."""

from typing import Annotated

import numpy as np

from furball.jit import compiled, inlined
from furball.rules.record import Array, Byte, Record
from furball.serialize.layout import Layout

BUFFER_BYTES = 16 * 1024 * 1024  # twice the rules' whole event log; only the pages in use take memory
SPARE_BYTES = 4_096  # more than is ever written between one word and the next
MAX_DEPTH = 8

MAP, LIST = 0, 1
OPENERS, CLOSERS = (ord("{"), ord("[")), (ord("}"), ord("]"))
QUOTE, COMMA, COLON, MINUS, POINT, ZERO = b'",:-.0'
NULL, TRUE, FALSE = tuple(b"null"), tuple(b"true"), tuple(b"false")

# msgpack's first bytes. A short string, map or list has its length in that byte.
NIL_TAG, FALSE_TAG, TRUE_TAG, FLOAT_64_TAG = 0xC0, 0xC2, 0xC3, 0xCB
UINT_8_TAG, UINT_16_TAG, UINT_32_TAG, INT_8_TAG, INT_16_TAG, INT_32_TAG = 0xCC, 0xCD, 0xCE, 0xD0, 0xD1, 0xD2
SHORT_STRING_TAG, STRING_16_TAG, SHORT_STRING_LIMIT = 0xA0, 0xDA, 32
SHORT_TAGS, TAGS_16, SHORT_LIMIT = (0x80, 0x90), (0xDE, 0xDC), 16


class Container(Record):
    """A map or a list that is being written."""

    kind: int
    item_start: int  # where its key or its comma began
    start: int
    count: int


class Writer(Record):
    is_json: bool
    size: int
    depth: int
    item_start: int
    open: Annotated[Array[Container], MAX_DEPTH]  # by depth; the first stands for the whole text
    buffer: Annotated[Array[Byte], BUFFER_BYTES]


@compiled
def reset(out: Writer, layout: Layout) -> None:
    out.is_json, out.size, out.depth, out.open[0].count = layout.is_json, 0, 0, 0


@compiled
def begin_item(out: Writer) -> None:
    """Begin an item of the open list, or a pair of the open map."""
    container = out.open[out.depth]
    out.item_start = out.size
    if out.is_json and container.count > 0:
        put(out, COMMA)
    container.count += 1


@compiled
def write_key(out: Writer, layout: Layout, word: int) -> None:
    begin_item(out)
    write_word(out, layout, word)
    end_key(out)


@inlined
def end_key(out: Writer) -> None:
    if out.is_json:
        put(out, COLON)


@compiled
def begin(out: Writer, kind: int) -> None:
    """Begin a MAP or a LIST."""
    out.depth += 1
    container = out.open[out.depth]
    container.kind, container.item_start, container.start, container.count = kind, out.item_start, out.size, 0
    put(out, OPENERS[kind])


@compiled
def end(out: Writer) -> None:
    container, kind = out.open[out.depth], out.open[out.depth].kind
    out.depth -= 1
    if out.is_json:
        put(out, CLOSERS[kind])
    else:
        set_length(out, container.start, container.count, SHORT_LIMIT, SHORT_TAGS[kind], TAGS_16[kind])


@compiled
def end_or_drop(out: Writer, drop_if_empty: bool) -> None:
    """End the open map. If it is empty, and is to be dropped then, take it back together with its key."""
    if drop_if_empty and out.open[out.depth].count == 0:
        out.size = out.open[out.depth].item_start
        out.depth -= 1
        out.open[out.depth].count -= 1
    else:
        end(out)


@compiled
def write_word_field(out: Writer, layout: Layout, key: int, word: int) -> None:
    """Write a field whose value is a word."""
    write_key(out, layout, key)
    write_word(out, layout, word)


@compiled
def begin_map(out: Writer, layout: Layout, key: int) -> None:
    write_key(out, layout, key)
    begin(out, MAP)


@compiled
def begin_list(out: Writer, layout: Layout, key: int) -> None:
    write_key(out, layout, key)
    begin(out, LIST)


@compiled
def write_integer_field(out: Writer, layout: Layout, key: int, number: int) -> None:
    """Write a field whose value is an integer."""
    write_key(out, layout, key)
    write_integer(out, number)


@compiled
def write_word(out: Writer, layout: Layout, word: int) -> None:
    start = begin_string(out)
    put_word(out, layout, word)
    end_string(out, start)


@inlined
def begin_string(out: Writer) -> int:
    """Begin a string, whose text the `put` functions write. Return the start that `end_string` takes."""
    put(out, QUOTE)
    return out.size - 1


@inlined
def end_string(out: Writer, start: int) -> None:
    if out.is_json:
        put(out, QUOTE)
    else:
        set_length(out, start, out.size - start - 1, SHORT_STRING_LIMIT, SHORT_STRING_TAG, STRING_16_TAG)


@compiled
def write_null(out: Writer) -> None:
    if out.is_json:
        for letter in NULL:
            put(out, letter)
    else:
        put(out, NIL_TAG)


@compiled
def write_flag(out: Writer, flag: bool) -> None:
    if not out.is_json:
        put(out, TRUE_TAG if flag else FALSE_TAG)
    elif flag:
        for letter in TRUE:
            put(out, letter)
    else:
        for letter in FALSE:
            put(out, letter)


@compiled
def write_integer(out: Writer, number: int) -> None:
    """Write a number of up to 32 bits."""
    if out.is_json:
        if number < 0:
            put(out, MINUS)
        put_digits(out, abs(number))
    elif -(1 << 5) <= number < 1 << 7:
        put(out, number & 0xFF)
    elif -(1 << 7) <= number < 1 << 8:
        put_tagged(out, INT_8_TAG if number < 0 else UINT_8_TAG, number, 1)
    elif -(1 << 15) <= number < 1 << 16:
        put_tagged(out, INT_16_TAG if number < 0 else UINT_16_TAG, number, 2)
    else:
        put_tagged(out, INT_32_TAG if number < 0 else UINT_32_TAG, number, 4)


@compiled
def write_decimal(out: Writer, number: int, divisor: int) -> None:
    """Write `number / divisor` as a float. The divisor is a power of ten, so the digits are exact."""
    if not out.is_json:
        put_tagged(out, FLOAT_64_TAG, int(np.float64(number / divisor).view(np.int64)), 8)
        return
    if number < 0:
        put(out, MINUS)
    put_digits(out, abs(number) // divisor)
    put(out, POINT)
    rest = abs(number) % divisor
    while True:
        put(out, ZERO + 10 * rest // divisor)
        rest = 10 * rest % divisor
        if rest == 0:
            break


@inlined
def put(out: Writer, byte: int) -> None:
    out.buffer[out.size] = byte
    out.size += 1


@inlined
def put_word(out: Writer, layout: Layout, word: int) -> None:
    first, length, size = layout.starts[word], layout.starts[word + 1] - layout.starts[word], out.size
    if size + length + SPARE_BYTES > BUFFER_BYTES:
        raise OverflowError("the buffer for views and events is full")
    for index in range(length):
        out.buffer[size + index] = layout.text[first + index]
    out.size += length


@compiled
def put_digits(out: Writer, number: int) -> None:
    """Put the decimal digits of a number that is not negative."""
    count, limit = 1, 10
    while number >= limit:
        count, limit = count + 1, 10 * limit
    for index in range(out.size + count - 1, out.size - 1, -1):
        out.buffer[index] = ZERO + number % 10
        number //= 10
    out.size += count


@inlined
def put_tagged(out: Writer, tag: int, bits: int, byte_count: int) -> None:
    """Put a msgpack tag, and then the lowest bytes of a number, the highest of them first."""
    put(out, tag)
    for index in range(byte_count):
        put(out, bits >> 8 * (byte_count - 1 - index) & 0xFF)


@inlined
def set_length(out: Writer, start: int, length: int, short_limit: int, short_tag: int, tag_16: int) -> None:
    """Fill in the one byte that was left for a msgpack header, making room if it takes three."""
    if length < short_limit:
        out.buffer[start] = short_tag | length
        return
    for index in range(out.size - 1, start, -1):
        out.buffer[index + 2] = out.buffer[index]
    out.buffer[start], out.buffer[start + 1], out.buffer[start + 2] = tag_16, length >> 8, length & 0xFF
    out.size += 2
