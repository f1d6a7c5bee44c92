import threading

import pytest

from examples.order_fulfilment.shop import Shop


@pytest.fixture
def shop():
    with Shop() as shop:
        threading.Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
        yield shop
        shop.shutdown()
