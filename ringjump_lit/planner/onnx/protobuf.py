"""Stripping the weights, which are nearly all of its bytes, from a serialized ONNX model."""

from mmap import mmap

_INITIALIZER_PATH = (7, 5)  # The field numbers of ModelProto.graph and GraphProto.initializer.
_MAX_KEPT_FIELD_BYTES = 4096
MAX_FIELD_COUNT = 1_000_000  # A file of one repeated byte, such as spaces, can parse as nothing but 2-byte fields.
_VARINT, _LENGTH_DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # Wire types.


def _decode_varint(data: mmap, offset: int) -> tuple[int, int]:
    """Return the varint at `offset`, and the offset after it."""
    value = 0
    for index, byte in enumerate(data[offset : offset + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, offset + index + 1
    raise ValueError(f"unterminated varint at byte {offset}")


def _encode_varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _encode_varint(value >> 7)


def strip_weights(data: mmap, offset: int, end: int, field_path: tuple[int, ...] = _INITIALIZER_PATH) -> bytes:
    """Return the message in `data[offset:end]` without the long fields under `field_path`, which are never paged in."""
    chunks, field_count = [], 0
    while offset < end:
        if (field_count := field_count + 1) > MAX_FIELD_COUNT:
            raise ValueError(f"a message has more than {MAX_FIELD_COUNT:,} fields, at byte {offset}")
        tag, payload_offset = _decode_varint(data, offset)
        field_number, wire_type = divmod(tag, 8)
        if not field_number or wire_type not in (_VARINT, _LENGTH_DELIMITED, *_FIXED_BYTES):
            raise ValueError(f"invalid protobuf tag {tag} at byte {offset}")
        if wire_type in _FIXED_BYTES:
            length = _FIXED_BYTES[wire_type]
        else:
            value, payload_offset = _decode_varint(data, payload_offset)
            length = value if wire_type == _LENGTH_DELIMITED else 0
        if (field_end := payload_offset + length) > end:
            raise ValueError(f"truncated field at byte {offset}")
        if length <= _MAX_KEPT_FIELD_BYTES or (field_path and field_number != field_path[0]):
            chunks.append(data[offset:field_end])
        elif field_path:
            payload = strip_weights(data, payload_offset, field_end, field_path[1:])
            chunks += [_encode_varint(tag), _encode_varint(len(payload)), payload]
        offset = field_end
    return b"".join(chunks)
