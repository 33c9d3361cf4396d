"""What the planners of odd-degree isogenies know of a backend's costs."""

from dataclasses import dataclass

_MOVES_IN_AN_ADDITION = 4  # with its reduction


@dataclass(frozen=True)
class Weights:
    """Of steps in all ways, with two products in each. A `Sum` costs its terms and one `reduce`."""

    multiply: int = 100
    square: int = 80
    term: int = 50
    reduce: int = 50
    move: int = 4

    def linear(self, additions: int, moves: int) -> int:
        return (_MOVES_IN_AN_ADDITION * additions + moves) * self.move
