"""Write a value and its interval with enough digits to tell them apart."""

import math


def with_interval(value: float, low: float, high: float, spec: str) -> tuple[str, str, str]:
    """Format all three by a spec such as `+.3f` or `.0%`, with up to two more decimals where they would look alike."""
    sign, _, rest = spec.partition(".")
    for more in range(3 if rest else 0):
        spec = f"{sign}.{int(rest[:-1]) + more}{rest[-1]}"
        if math.isclose(low, high) or len({format(own, spec) for own in (low, high)} | {format(value, spec)}) == len(
            {low, value, high}
        ):
            break
    return format(value, spec), format(low, spec), format(high, spec)
