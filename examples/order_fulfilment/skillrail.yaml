skills:
  order_fulfilment:
    config:
      shop: http://127.0.0.1:8123
