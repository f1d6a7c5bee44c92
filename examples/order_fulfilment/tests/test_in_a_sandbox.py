"""Days of the workflow in milliseconds: the shop is real, and the clock is the sandbox's."""

from pathlib import Path

import pytest

from skillrail import Refusal
from skillrail.testing import Sandbox

WORKFLOW = Path(__file__).parents[1] / "skills/order_fulfilment"


@pytest.fixture
def sandbox(shop):
    return Sandbox(WORKFLOW, config={"shop": shop.url})


def actions(shop):
    return [entry["id"].partition("-")[0] for entry in shop.ledger]


def test_an_order_is_packed_and_the_customer_told_an_hour_later(sandbox, shop):
    run = sandbox.start({"order": 1})
    assert run.waiting_for == {"packed": "signal"}
    with pytest.raises(Refusal, match="by"):
        run.signal("packed", {})
    run.signal("packed", {"by": "Bo"})
    sandbox.advance("59m")
    assert run.state == "sleeping"
    sandbox.advance("1m")
    assert run.approve().state == "succeeded"
    assert actions(shop) == ["charge", "hold", "notice"]


def test_the_warehouse_is_chased_after_three_days(sandbox, shop):
    sandbox.start({"order": 1})
    sandbox.advance("71h")
    assert "chase" not in actions(shop)
    sandbox.advance("1h")
    assert "chase" in actions(shop)


def test_with_no_stock_the_charge_is_refunded(sandbox, shop):
    run = sandbox.start({"order": 2})
    assert (run.state, run.undone) == ("failed", ["charge"])
    assert shop.ledger[1]["charge_id"] == shop.ledger[0]["id"]


def test_an_approval_that_nobody_gives_undoes_the_order(sandbox, shop):
    run = sandbox.start({"order": 1}).signal("packed", {"by": "Bo"})
    sandbox.advance("49h")
    assert run.state == "cancelled"
    assert actions(shop) == ["charge", "hold", "release", "refund"]


@pytest.mark.parametrize("applied", [True, False])
def test_a_crash_while_charging_charges_once(sandbox, shop, applied):
    sandbox.crash("charge", applied=applied)
    run = sandbox.start({"order": 1})
    sandbox.advance("5m")
    assert (run.waiting_for, actions(shop).count("charge")) == ({"packed": "signal"}, 1)
