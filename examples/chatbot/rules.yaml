rules:
  no_refunds: The answer never promises a refund.
  no_rivals: The answer never recommends another product, such as RabbitMQ.
