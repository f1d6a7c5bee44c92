"""The commands of docs/order-fulfilment.md, on a real Redis and worker."""

from pathlib import Path
from shutil import copytree

from tests.cluster import PATIENCE_SECONDS, Cluster, until


def test_orders_are_fulfilled_and_taken_back(shop, tmp_path):
    settings = {
        "order_fulfilment": {"config": {"shop": shop.url}},
        "charge_card": {"reconcile_after": 0.1},
    }
    with Cluster(tmp_path, lease_seconds=10, skills=settings) as cluster:
        copytree(Path(__file__).parents[1] / "skills", cluster.skills, dirs_exist_ok=True)
        cluster.start_worker("-Q", "default", "-c", "2")
        client = cluster.client

        def packable_order():
            shop.ledger.clear()
            run = client.submit(skills=["order_fulfilment"], inputs={"order": 1, "pause": "0.1s"})
            until(lambda: client.get(run.id).state == "sleeping")
            return run

        def actions():
            return sorted(entry["id"].partition("-")[0] for entry in shop.ledger)

        shop.loses_answer_to.add("charge")
        run = packable_order()
        assert "packed waits for the signal packed until" in cluster.cli("status", run.id).stdout
        cluster.cli_json("signal", run.id, "packed", "--data", '{"by": "Bo"}')
        assert run.wait(PATIENCE_SECONDS).state == "waiting"
        assert client.approve(run.id).wait(PATIENCE_SECONDS).state == "succeeded"
        assert actions() == ["charge", "hold", "notice"]

        run = packable_order()
        said = cluster.cli("cancel", run.id).stdout
        assert "charge, by refund_card" in said and "stock, by release_stock" in said
        assert run.wait(PATIENCE_SECONDS).state == "cancelled"
        assert actions() == ["charge", "hold", "refund", "release"]

        shop.ledger.clear()
        run = client.submit(skills=["order_fulfilment"], inputs={"order": 2})
        assert "out of stock" in run.wait(PATIENCE_SECONDS).error["message"]
        assert (run.state, actions()) == ("failed", ["charge", "refund"])
