"""What CSIDH, CTIDH and dCTIDH share: keys of exponents, and the action on a public curve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any

from ...frontend.action import ActionSpec
from ...frontend.key_space import groups, key_is_legal, random_key
from ...ir.statements import Failure
from .. import csidh_oracle as oracle
from ..errors import CallError, NoInputError
from .codecs import Exponent, Residue, Several
from .interface import Function, Parameter, Values

_LIGHT_PRIMES = 3
_EXTREME_CURVES = 4


class Actions:
    """A public key here is a curve. dCTIDH adds a seed to it."""

    def __init__(self, spec: ActionSpec) -> None:
        self.spec = spec
        self.a_out = Parameter("a_out", Residue(spec.p), "out")
        self.public = Parameter("a", Residue(spec.p))
        self.exponents = Parameter("exponents", Several(Exponent(), len(spec.primes)), secret=True)

    def functions(self) -> Iterator[Function]:
        legal = partial(key_is_legal, self.spec)
        yield self.function("keygen", replace(self.exponents, role="out"), accepts=legal)
        yield self.function(
            "validate",
            self.public,
            oracle=self.curve_of,
            valid=lambda generator: (self.random_public(generator),),
            edges=lambda extremes: [(public,) for public in self.odd_publics(extremes)],
            entries=("validate",),
        )
        action = self.function(
            "action",
            self.a_out,
            self.public,
            self.exponents,
            oracle=lambda public, exponents: self.act(self.curve_of(public), exponents),
            valid=lambda generator: (self.random_public(generator), random_key(self.spec, generator)),
            light=lambda generator: (self.random_public(generator), self.light_key(generator)),
            vary=lambda inputs, generator: (inputs[0], random_key(self.spec, generator)),
            edges=self._odd_actions,
            entries=("action",),
            random_entry=None if self.spec.kind == "dctidh" else "action_validated",
        )
        yield from action.and_batch()
        name, edges = "action_validated", lambda _: [(self.base, key) for key in self.odd_keys()]
        yield replace(action, name=name, symbol=f"{self.spec.name}_{name}", edges=edges, entries=(name,))

    def function(self, name: str, *parameters: Parameter, **facts: Any) -> Function:
        return Function(name, f"{self.spec.name}_{name}", parameters, **facts)

    def public_of(self, a: int) -> Any:
        """None if the curve cannot be a public key."""
        return a

    def curve_of(self, public: Any) -> int:
        if error := oracle.curve_error(self.spec, public):
            raise CallError(Failure[error])
        return int(public)

    def odd_publics(self, extremes: Sequence[int]) -> list[Any]:
        p = self.spec.p
        return [2, p - 2, p, *Random(0).choices(extremes, k=_EXTREME_CURVES), 6 % p, 0]

    @cached_property
    def base(self) -> Any:
        """The starting curve, if it can be a public key."""
        public = self.public_of(0)
        return self.random_public(Random(0)) if public is None else public

    def act(self, a: int, exponents: tuple[int, ...]) -> int:
        if not key_is_legal(self.spec, exponents):
            raise CallError(Failure.KEY)
        return _action(self.spec, a, exponents)

    def random_public(self, generator: Random) -> Any:
        for _ in range(100):
            steps = self._thinned([generator.choice((-1, 1)) for _ in self.spec.primes], generator)
            if (public := _public(self, tuple(steps))) is not None:
                return public
        raise NoInputError(self.spec.name)

    def light_key(self, generator: Random) -> tuple[int, ...]:
        """Constant-time code does the same work for it, but the oracle does far less."""
        key = random_key(self.spec, generator)
        thin = tuple(self._thinned(key, generator))
        return thin if key_is_legal(self.spec, thin) else key

    def odd_keys(self) -> list[tuple[int, ...]]:
        """Keys outside the key space, and its two ends."""
        spaces = groups(self.spec)
        first = tuple(e for group in spaces for e in group.unrank(0))
        last = tuple(e for group in spaces for e in group.unrank(group.count() - 1))
        return [(*last[:-1], -128), *[(last[0] + 1, *last[1:])] * (last[0] < 127), first, last]

    def _odd_actions(self, extremes: Sequence[int]) -> list[Values]:
        key = self.light_key(Random(0))
        publics = self.odd_publics(extremes)
        return [*((public, key) for public in publics), *((self.base, odd) for odd in self.odd_keys())]

    def _thinned(self, exponents: Sequence[int], generator: Random) -> list[int]:
        kept = generator.sample(range(len(exponents)), min(_LIGHT_PRIMES, len(exponents)))
        return [exponent * (index in kept) for index, exponent in enumerate(exponents)]


# Functions that get the same seed get the same inputs, and a large prime makes these take seconds.
_action = lru_cache(maxsize=64)(oracle.action)


@lru_cache(maxsize=64)
def _public(actions: Actions, steps: tuple[int, ...]) -> Any:
    return actions.public_of(oracle.action(actions.spec, 0, steps))
