"""Which priority goes next. lib/limits.lua has the same rule for the lines of limits."""

from collections import Counter

PRIORITIES = ("high", "normal", "low")
#: A priority goes first once it has been passed over this often, so none ever starves.
MAX_PASSED_OVER = 10


class Turns:
    def __init__(self) -> None:
        self._passed_over = Counter[str]()

    def order(self) -> list[str]:
        """The first of these that has a step waiting gets the turn."""
        overdue = [one for one in PRIORITIES if self._passed_over[one] >= MAX_PASSED_OVER]
        return list(dict.fromkeys([*reversed(overdue), *PRIORITIES]))

    def give_to(self, priority: str) -> None:
        order = self.order()
        after = order.index(priority) + 1
        for offered in order[:after]:
            self._passed_over[offered] = 0
        self._passed_over.update(order[after:])
