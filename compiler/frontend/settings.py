"""Typed access to a block's settings, and the settings that every kind of block has."""

from collections.abc import Sequence
from fractions import Fraction

from .errors import SpecError, suggest
from .spec import Costs
from .syntax import Block, Number, NumberList, Setting, Value, Word

MAX_CORES = 256
MAX_COST = 10**15
MAX_COST_DECIMALS = 24

_COST_KEYS = ("costs.mul", "costs.eval", "costs.construct", "costs.sync")
_COMMON_KEYS = ("cores", "vector", *_COST_KEYS)
_VECTOR_HINT = "it is the widest backend to emit: 1 scalar, 4 avx2, 8 ifma"


class Settings:
    """The settings of one block, with the command line's overrides applied."""

    def __init__(self, block: Block, overrides: Sequence[Setting], own_keys: Sequence[str]) -> None:
        self.name = block.name.text
        self.position = block.kind.position
        for setting in (*block.settings, *overrides):
            _check_known(setting, (*own_keys, *_COMMON_KEYS))
        _check_unrepeated(block.settings)
        self._values = {setting.key: setting.value for setting in (*block.settings, *overrides)}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def error(self, key: str, message: str, hint: str) -> SpecError:
        """An error at the value of a setting that is present."""
        return SpecError(self._values[key].position, message, hint)

    def number(self, key: str) -> Number:
        if key not in self:
            raise SpecError(self.position, f"'{self.name}' has no setting '{key}'", f"add {key} = ...")
        return _as_number(key, self._values[key])

    def integer(self, key: str, default: int | None = None) -> int:
        if key not in self and default is not None:
            return default
        number = self.number(key)
        if number.value.denominator != 1:
            raise self.error(key, f"{key} must be a whole number, not {number.text}", "remove the fraction")
        return number.value.numerator

    def integers(self, key: str) -> tuple[Number, ...]:
        """The entries of a list of whole numbers, each with its position. A lone number is a list of one."""
        value = self._values.get(key)
        numbers = value.items if isinstance(value, NumberList) else (self.number(key),)
        for number in numbers:
            if number.value.denominator != 1:
                message = f"{key} takes whole numbers, not {number.text}"
                raise SpecError(number.position, message, "remove the fraction")
        return tuple(numbers)

    def integer_between(self, key: str, least: int, most: int, default: int | None = None) -> int:
        value = self.integer(key, default)
        if not least <= value <= most:
            raise self.error(
                key, f"{key} = {self.number(key).text} is out of range", f"use {least} to {most}"
            )
        return value

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """One of several keywords; the first is the default."""
        if key not in self:
            return choices[0]
        value = self._values[key]
        word = value.text.lower() if isinstance(value, Word) else ""
        if word not in choices:
            raise self.error(key, f"{key} must be {' or '.join(choices)}", suggest(word, choices))
        return word

    def check_common(self) -> None:
        self.cores()
        self.vector()
        self.costs()

    def cores(self) -> int:
        return self.integer_between("cores", 1, MAX_CORES, default=1)

    def vector(self) -> int:
        lanes = self.integer("vector", default=8)
        if lanes not in (1, 4, 8):
            raise self.error("vector", "vector must be 1, 4 or 8", _VECTOR_HINT)
        return lanes

    def costs(self) -> Costs | None:
        if not any(key in self for key in _COST_KEYS):
            return None
        return Costs(
            mul=self._cost("costs.mul", may_be_zero=False),
            eval=self._cost_list("costs.eval"),
            construct=self._cost("costs.construct", may_be_zero=True),
            sync=self._cost("costs.sync", may_be_zero=True),
        )

    def _cost(self, key: str, *, may_be_zero: bool) -> Fraction | None:
        return _as_cost(key, self.number(key), may_be_zero=may_be_zero) if key in self else None

    def _cost_list(self, key: str) -> tuple[Fraction, ...] | None:
        if key not in self:
            return None
        value = self._values[key]
        numbers = value.items if isinstance(value, NumberList) else (self.number(key),)
        if not numbers:
            raise self.error(key, f"{key} is an empty list", "list the cost of 1, 2, ... at once")
        return tuple(_as_cost(key, number, may_be_zero=False) for number in numbers)


def _check_known(setting: Setting, keys: Sequence[str]) -> None:
    if setting.key in keys:
        return
    if setting.key == "costs":
        raise SpecError(
            setting.position, "costs is a group of settings", "write costs { mul = 3 } or costs.mul = 3"
        )
    meant = f"costs.{setting.key}" if f"costs.{setting.key}" in keys else setting.key
    raise SpecError(setting.position, f"unknown setting '{setting.key}'", suggest(meant, keys))


def _check_unrepeated(settings: Sequence[Setting]) -> None:
    first: dict[str, Setting] = {}
    for setting in settings:
        earlier = first.setdefault(setting.key, setting)
        if earlier is not setting:
            raise SpecError(
                setting.position,
                f"'{setting.key}' is set twice",
                f"it was first set on line {earlier.position.line}; remove one",
            )


def _as_number(key: str, value: Value) -> Number:
    if isinstance(value, Number):
        return value
    found = f"'{value.text}'" if isinstance(value, Word) else "a list"
    hint = _VECTOR_HINT if key == "vector" else "write a number or an expression, such as 3 or 2^4 * 3^3 - 1"
    raise SpecError(value.position, f"{key} must be a number, not {found}", hint)


def _as_cost(key: str, number: Number, *, may_be_zero: bool) -> Fraction:
    cost = number.value
    if cost < 0 or (cost == 0 and not may_be_zero):
        rule = "0 or more" if may_be_zero else "positive"
        raise SpecError(
            number.position, f"{key} must be {rule}", "give the time it takes, or leave the entry out"
        )
    if cost > MAX_COST or 10**MAX_COST_DECIMALS % cost.denominator:
        raise SpecError(
            number.position,
            f"{key} is above {MAX_COST:.0e} or has more than {MAX_COST_DECIMALS} decimals",
            "only the ratios matter: use another unit",
        )
    return cost
