"""Which of two choices stands: the one that was made later, in whatever order they arrive."""

import time

from .refusals import Refusal


def time_of_choice(stated: float | None, last: float | None, *, differs: bool) -> float:
    """The time to store with a choice, by the server's clock. One that states no time is made now.

    `last` is the time of the stored choice. An earlier choice that `differs` from that one is refused.
    """
    now = time.time()
    chosen_at = now if stated is None else min(stated, now)
    if last is None or not chosen_at < last <= now:  # a time still to come says that the clock was put back
        return chosen_at
    if differs:
        raise Refusal("outdated", "a later choice has been stored meanwhile")
    return last
