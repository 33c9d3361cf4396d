"""Text to blocks and settings."""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from . import arithmetic
from .errors import Position, SpecError
from .syntax import Block, Number, NumberList, Setting, Value, Word

_KEY_ALIASES = {"ℓ": "ell"}
_BLOCK_SHAPE = "a block looks like: chain NAME { p = 2^4 * 3^3 - 1  ell = 3  e = 3 }"

# The first of these terminals that the parser could have taken next chooses the hint.
_HINTS = {
    "BLOCK_NAME": f"the block needs a name; {_BLOCK_SHAPE}",
    "EQUAL": "write a setting as KEY = VALUE",
    "NUMBER": "expected a number or an expression",
    "LBRACE": _BLOCK_SHAPE,
    "RPAR": "expected ')' or one of the operators + - * ^",
    "RSQB": "separate the items of a list with ',' and end it with ']'",
    "RBRACE": "expected KEY = VALUE or '}'; the operators are + - * ^ and comments start with #",
}


def parse_blocks(text: str, filename: str) -> tuple[Block, ...]:
    with_plain_line_ends = text.replace("\r\n", "\n").replace("\r", "\n")
    return cast(tuple[Block, ...], _parse(with_plain_line_ends, filename, "spec"))


def parse_override(text: str) -> Setting:
    """Read the KEY=VALUE of one --set option."""
    return cast(Setting, _parse(text, "--set", "setting"))


@cache
def _lark() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["spec", "setting"])


def _parse(text: str, filename: str, start: str) -> object:
    try:
        tree: Tree[Token] = _lark().parse(text, start=start)
        return _SyntaxBuilder(filename).transform(tree)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _syntax_error(error, text, filename, start) from None
    except VisitError as error:
        raise error.orig_exc from None


def _syntax_error(error: UnexpectedInput, text: str, filename: str, start: str) -> SpecError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        offset, found = error.token.end_pos or 0, "end of input"
    else:
        offset = error.pos_in_stream or 0
        found = repr(error.token[:40] if isinstance(error, UnexpectedToken) else text[offset])
    position = Position.of_offset(filename, text, offset)
    if re.fullmatch(r"\d,\d", text[max(offset - 2, 0) : offset + 1]):
        return SpecError(position, f"unexpected {found}", "a number has no commas: write 25.8 or 1024")
    acceptable = error.interactive_parser.accepts()  # type: ignore[no-untyped-call, unused-ignore]
    usual_hint = _BLOCK_SHAPE if start == "spec" else "write --set KEY=VALUE, once for each setting"
    hint = next((hint for terminal, hint in _HINTS.items() if terminal in acceptable), usual_hint)
    return SpecError(position, f"unexpected {found}", hint)


@v_args(inline=True)
class _SyntaxBuilder(Transformer_NonRecursive[Token, object]):
    """One method for each rule of grammar.lark."""

    def __init__(self, filename: str) -> None:
        super().__init__()
        self._filename = filename

    def _at(self, token: Token) -> Position:
        return Position(self._filename, token.line or 1, token.column or 1)

    def spec(self, *blocks: Block) -> tuple[Block, ...]:
        return blocks

    def block(self, kind: Token, name: Token, *entries: Setting | tuple[Setting, ...]) -> Block:
        settings: list[Setting] = []
        for entry in entries:
            settings += entry if isinstance(entry, tuple) else [entry]
        return Block(self.word(kind), self.word(name), tuple(settings))

    def group(self, name: Token, *members: Setting) -> tuple[Setting, ...]:
        return tuple(replace(member, key=f"{name.lower()}.{member.key}") for member in members)

    def setting(self, key: Token, value: Value) -> Setting:
        return Setting(_KEY_ALIASES.get(key, key.lower()), value, self._at(key))

    def word(self, token: Token) -> Word:
        return Word(str(token), self._at(token))

    def number_list(self, bracket: Token, *items: Number) -> NumberList:
        return NumberList(items, self._at(bracket))

    def number(self, token: Token) -> Number:
        return arithmetic.literal(str(token), self._at(token))

    def add(self, left: Number, right: Number) -> Number:
        return arithmetic.add(left, right)

    def subtract(self, left: Number, _minus: Token, right: Number) -> Number:
        return arithmetic.subtract(left, right)

    def multiply(self, left: Number, right: Number) -> Number:
        return arithmetic.multiply(left, right)

    def exponentiate(self, base: Number, exponent: Number) -> Number:
        return arithmetic.exponentiate(base, exponent)

    def negate(self, minus: Token, operand: Number) -> Number:
        return arithmetic.negate(operand, self._at(minus))

    def parenthesise(self, bracket: Token, inner: Number) -> Number:
        return arithmetic.parenthesise(inner, self._at(bracket))
