"""How Python values lie in the buffers of C functions."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any

from ...frontend.spec import fp_bytes
from ...ir.statements import Failure
from ..errors import CallError

_BYTES = bytes, bytearray, memoryview


class Codec(ABC):
    @cached_property
    @abstractmethod
    def size(self) -> int: ...

    def encode(self, value: Any) -> bytes:
        """Bytes stand for themselves, whatever the codec."""
        if not isinstance(value, _BYTES):
            return self._encode(value)
        if len(data := bytes(value)) != self.size:
            raise ValueError(f"expected {self.size} bytes, not {len(data)}")
        return data

    def encode_all(self, values: Sequence[Any]) -> bytes:
        """End to end."""
        return b"".join(map(self.encode, values))

    def decode_all(self, data: bytes, count: int) -> list[Any]:
        size = self.size
        return [self.decode(data[at * size : (at + 1) * size]) for at in range(count)]

    @abstractmethod
    def _encode(self, value: Any) -> bytes: ...

    @abstractmethod
    def decode(self, data: bytes) -> Any: ...

    @abstractmethod
    def to_json(self, value: Any) -> Any: ...


@dataclass(frozen=True)
class Octets(Codec):
    length: int

    @cached_property
    def size(self) -> int:
        return self.length

    def _encode(self, value: Any) -> bytes:
        raise TypeError(f"expected {self.size} bytes, not {type(value).__name__}")

    def decode(self, data: bytes) -> bytes:
        return data

    def to_json(self, value: bytes) -> str:
        return value.hex()


@dataclass(frozen=True)
class Residue(Codec):
    """An element of Fp. The library itself refuses one that fits the bytes but is not below p."""

    p: int

    @cached_property
    def size(self) -> int:
        return fp_bytes(self.p)

    def _encode(self, value: Any) -> bytes:
        try:
            return index(value).to_bytes(self.size, "little")
        except OverflowError:
            raise CallError(Failure.ENCODING) from None

    def decode(self, data: bytes) -> int:
        return int.from_bytes(data, "little")

    def to_json(self, value: int) -> str:
        return hex(value)


class Exponent(Codec):
    size = 1

    def encode_all(self, values: Sequence[Any]) -> bytes:
        try:
            return array("b", values).tobytes()
        except (TypeError, OverflowError):
            return super().encode_all(values)

    def decode_all(self, data: bytes, count: int) -> list[int]:
        return array("b", data).tolist()

    def _encode(self, value: Any) -> bytes:
        try:
            return index(value).to_bytes(1, "little", signed=True)
        except OverflowError:
            raise CallError(Failure.KEY) from None

    def decode(self, data: bytes) -> int:
        return int.from_bytes(data, "little", signed=True)

    def to_json(self, value: int) -> int:
        return value


@dataclass(frozen=True)
class Several(Codec):
    """A tuple, laid end to end."""

    item: Codec
    count: int

    @cached_property
    def size(self) -> int:
        return self.count * self.item.size

    def _encode(self, value: Any) -> bytes:
        if len(items := tuple(value)) != self.count:
            raise ValueError(f"expected {self.count} items, not {len(items)}")
        return self.item.encode_all(items)

    def decode(self, data: bytes) -> tuple[Any, ...]:
        return tuple(self.item.decode_all(data, self.count))

    def to_json(self, value: Sequence[Any]) -> list[Any]:
        return [self.item.to_json(item) for item in value]


class Complex(Several):
    """An element of Fp2 as (re, im). An integer stands for a real one."""

    def __init__(self, p: int) -> None:
        super().__init__(Residue(p), 2)

    def encode(self, value: Any) -> bytes:
        """A pair of integers that fit takes the short way."""
        if type(value) is tuple:
            try:
                (re, im), half = value, self.item.size
                return int.to_bytes(re, half, "little") + int.to_bytes(im, half, "little")
            except (TypeError, ValueError, OverflowError):
                pass
        return super().encode(value)

    def _encode(self, value: Any) -> bytes:
        return super()._encode((value, 0) if isinstance(value, int) else value)

    def decode(self, data: bytes) -> tuple[int, int]:
        half = self.item.size
        return int.from_bytes(data[:half], "little"), int.from_bytes(data[half:], "little")


class Montgomery(Residue):
    """An element as the CSIDH libraries hold it: times 2^(64 n), in n little-endian words."""

    @cached_property
    def size(self) -> int:
        return 8 * -(-self.p.bit_length() // 64)

    def _encode(self, value: Any) -> bytes:
        return super()._encode((value << 8 * self.size) % self.p)

    def decode(self, data: bytes) -> int:
        return super().decode(data) * pow(2, -8 * self.size, self.p) % self.p
