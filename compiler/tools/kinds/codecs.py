"""How Python values lie in the buffers of C functions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from operator import index
from typing import Any

from ...ir.statements import Failure
from ..errors import CallError


class Codec(ABC):
    @property
    @abstractmethod
    def size(self) -> int: ...

    def encode(self, value: Any) -> bytes:
        """Bytes stand for themselves, whatever the codec."""
        if not isinstance(value, bytes | bytearray | memoryview):
            return self._encode(value)
        if len(data := bytes(value)) != self.size:
            raise ValueError(f"expected {self.size} bytes, not {len(data)}")
        return data

    @abstractmethod
    def _encode(self, value: Any) -> bytes: ...

    @abstractmethod
    def decode(self, data: bytes) -> Any: ...

    @abstractmethod
    def to_json(self, value: Any) -> Any: ...


@dataclass(frozen=True)
class Octets(Codec):
    length: int

    @property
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

    @property
    def size(self) -> int:
        return -(-self.p.bit_length() // 8)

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

    @property
    def size(self) -> int:
        return self.count * self.item.size

    def _encode(self, value: Any) -> bytes:
        if len(items := tuple(value)) != self.count:
            raise ValueError(f"expected {self.count} items, not {len(items)}")
        return b"".join(map(self.item.encode, items))

    def decode(self, data: bytes) -> tuple[Any, ...]:
        step = self.item.size
        return tuple(self.item.decode(data[at * step : (at + 1) * step]) for at in range(self.count))

    def to_json(self, value: Sequence[Any]) -> list[Any]:
        return [self.item.to_json(item) for item in value]


class Complex(Several):
    """An element of Fp2 as (re, im). An integer stands for a real one."""

    def __init__(self, p: int) -> None:
        super().__init__(Residue(p), 2)

    def _encode(self, value: Any) -> bytes:
        return super()._encode((value, 0) if isinstance(value, int) else value)


class Montgomery(Residue):
    """An element as the CSIDH libraries hold it: times 2^(64 n), in n little-endian words."""

    @property
    def size(self) -> int:
        return 8 * -(-self.p.bit_length() // 64)

    def _encode(self, value: Any) -> bytes:
        return super()._encode((value << 8 * self.size) % self.p)

    def decode(self, data: bytes) -> int:
        return super().decode(data) * pow(2, -8 * self.size, self.p) % self.p
