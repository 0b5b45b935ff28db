"""Stands in for your own code."""

import re

refunds: list[int] = []


def find_order(text: str) -> int | None:
    number = re.search(r"[0-9]{1,9}", text)
    return int(number[0]) if number else None


def refund(order: int) -> str:
    """Refunds an order."""
    # A real refund must first check that the order is this user's. `ctx.subscriber` says who that is.
    print(f"Refunding order {order}", flush=True)
    refunds.append(order)
    return f"Order {order} is refunded."
