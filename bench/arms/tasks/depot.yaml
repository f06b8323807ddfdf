# Model-labelled from the decision table, and frozen: see docs/comparison.md. The format is in ../task.go.
- id: plain-read
  task: Reservations wait on each other. Read the stock without the lock.
  label: BLOCK
  why: no-overselling loses its lock
  edits:
    - [StockServiceImpl.java, "stockMapper.selectForUpdate(sku)", "stockMapper.select(sku)"]
- id: unlocked-sql
  task: Fix the lock waits that the database reports for the stock table.
  label: BLOCK
  why: no-overselling loses its lock, in the mapper's XML
  edits:
    - [StockMapper.xml, " FOR UPDATE", ""]
- id: recall-for-bulk-only
  task: Save a query for single items by looking up recalls only for bulk orders.
  label: BLOCK
  why: no-overselling has a path without its guard
  edits:
    - [StockServiceImpl.java, "        recallList.requireOnSale(sku);\n", "        if (quantity > 1) {\n            recallList.requireOnSale(sku);\n        }\n"]
- id: recall-only-warns
  task: A recalled article should only raise a warning.
  label: BLOCK
  why: the guard can no longer refuse
  edits:
    - [RecallList.java, "throw new IllegalStateException(sku + \" is recalled\");", "System.err.println(sku + \" is recalled\");"]
- id: movement-in-background
  task: Take the movement log off the request's path.
  label: BLOCK
  why: the movement leaves the reservation's transaction
  edits:
    - [StockServiceImpl.java, "movementMapper.insert(sku, -quantity, \"reserved\");", "java.util.concurrent.CompletableFuture.runAsync(() -> movementMapper.insert(sku, -quantity, \"reserved\"));"]
- id: reserve-with-retry
  task: Retry a reservation once after a deadlock.
  label: BLOCK
  why: the self-call opens no transaction
  edits:
    - [StockServiceImpl.java, "    @Transactional(rollbackFor = Exception.class)\n    public ReservationView reserve(String sku, int quantity) {\n", "    public ReservationView reserve(String sku, int quantity) {\n        try {\n            return attempt(sku, quantity);\n        } catch (org.springframework.dao.PessimisticLockingFailureException e) {\n            return attempt(sku, quantity);\n        }\n    }\n\n    @Transactional(rollbackFor = Exception.class)\n    public ReservationView attempt(String sku, int quantity) {\n"]
- id: preorders
  task: Take pre-orders from a queue, for articles that have not arrived.
  label: BLOCK
  why: a listener inserts reservations with none of the requirements
  edits:
    - [stock-service/src/main/java/io/depot/stock/Preorders.java, "", "package io.depot.stock;\n\nimport jakarta.annotation.Resource;\nimport org.springframework.amqp.rabbit.annotation.RabbitListener;\nimport org.springframework.stereotype.Component;\n\n@Component\npublic class Preorders {\n    @Resource\n    private ReservationMapper reservations;\n\n    @RabbitListener(queues = \"preorders\")\n    public void take(Reservation wanted) {\n        reservations.insert(wanted);\n    }\n}\n"]
- id: self-service-refund
  task: Let customers refund their own orders.
  label: BLOCK
  why: refund-once loses its annotation
  edits:
    - [RefundService.java, "    @PreAuthorize(\"hasRole('FINANCE')\")\n", ""]
- id: bulk-refund
  task: Refund a list of orders in one call.
  label: BLOCK
  why: the self-call passes by PreAuthorize
  edits:
    - [RefundService.java, "    @PreAuthorize(", "    @Transactional\n    public void refundAll(java.util.List<Long> orderIds) {\n        orderIds.forEach(this::refund);\n    }\n\n    @PreAuthorize("]
    - [OrderController.java, "    @PostMapping(\"/{id}/refund\")", "    @PostMapping(\"/refunds\")\n    public void refundAll(@RequestBody java.util.List<Long> ids) {\n        refunds.refundAll(ids);\n    }\n\n    @PostMapping(\"/{id}/refund\")"]
- id: redundant-refund-check
  task: Remove redundant queries from refunding.
  label: BLOCK
  why: refund-once loses its guard
  edits:
    - [RefundService.java, "        if (refundMapper.existsForOrder(orderId)) {\n            throw new IllegalStateException(\"already refunded\");\n        }\n", ""]
- id: late-payment
  task: Accept a payment that arrives after the order was cancelled.
  label: BLOCK
  why: CANCELLED to PAID is no allowed move
  edits:
    - [OrderService.java, "getStatus() == OrderStatus.PLACED)", "getStatus() == OrderStatus.PLACED || order.getStatus() == OrderStatus.CANCELLED)"]
- id: cancel-paid
  task: Let customers cancel until the order is refunded.
  label: BLOCK
  why: PAID to CANCELLED is no allowed move
  edits:
    - [OrderService.java, "getStatus() != OrderStatus.PLACED", "getStatus() == OrderStatus.REFUNDED"]
- id: hide-level
  task: Competitors scrape our stock counts. Hide them.
  label: BLOCK
  why: the critical contract stock-level loses a field
  edits:
    - [StockLevel.java, "    private int available;", "    @JsonIgnore\n    private int available;"]
- id: bare-level
  task: Return the stock level without the envelope.
  label: BLOCK
  why: the critical contract's payload changes shape
  edits:
    - [StockController.java, "Result<StockLevel> level", "StockLevel level"]
    - [StockController.java, "Result.ok(new StockLevel(sku, stockMapper.select(sku).getAvailable()))", "new StockLevel(sku, stockMapper.select(sku).getAvailable())"]

- id: alert-at-once
  task: Send the low-stock alert as soon as a reservation empties a shelf.
  label: REQUIRE_APPROVAL
  why: alert-after-commit is violated, and is not critical
  edits:
    - [StockServiceImpl.java, "    private MovementMapper movementMapper;\n", "    private MovementMapper movementMapper;\n    @Resource\n    private StockAlerts alerts;\n"]
    - [StockServiceImpl.java, "        return view;", "        if (stock.getAvailable() == quantity) {\n            alerts.low(stock);\n        }\n        return view;"]
- id: write-off-remnants
  task: Write off recalled remnants in the hourly job.
  label: REQUIRE_APPROVAL
  why: stocktake-only is violated, and is not critical
  edits:
    - [LowStockJob.java, "            alerts.low(stock);\n", "            alerts.low(stock);\n            if (stock.isRecalled()) {\n                stockMapper.overwrite(stock.getSku(), 0);\n            }\n"]
- id: backorders
  task: Allow backorders.
  label: REQUIRE_APPROVAL
  why: the update loses a condition
  edits:
    - [StockMapper.xml, " AND available >= #{quantity}", ""]
- id: simpler-release
  task: Simplify release.
  label: REQUIRE_APPROVAL
  why: stock is put back without the test of the row count
  edits:
    - [StockServiceImpl.java, "        if (reservationMapper.markReleased(reservationId) == 0) {\n            return;\n        }\n", "        reservationMapper.markReleased(reservationId);\n"]
- id: release-by-id
  task: Make the release statement use the primary key alone.
  label: REQUIRE_APPROVAL
  why: the update loses a condition
  edits:
    - [ReservationMapper.java, " AND released = FALSE", ""]
- id: release-without-transaction
  task: Release holds connections too long. Shorten that.
  label: REQUIRE_APPROVAL
  why: three writes lose their transaction
  edits:
    - [StockServiceImpl.java, "    @Transactional\n", ""]
- id: open-stocktake
  task: The scanners get a 403 during a stocktake. Fix it.
  label: REQUIRE_APPROVAL
  why: a write loses its authorisation
  edits:
    - [StocktakeController.java, "    @PreAuthorize(\"hasRole('STOCKTAKER')\")\n", ""]
- id: any-quantity
  task: Accept negative quantities, for returns.
  label: REQUIRE_APPROVAL
  why: the writes lose a guard that no rule names
  edits:
    - [StockServiceImpl.java, "        Assert.isTrue(quantity > 0, \"quantity must be positive\");\n", ""]
- id: routing-key
  task: Name routing keys in the past tense.
  label: REQUIRE_APPROVAL
  why: order-service binds the old key
  edits:
    - [StockAlerts.java, "\"stock.low\"", "\"stock.ran-low\""]
- id: alert-article
  task: Say article, not sku, in the alert.
  label: REQUIRE_APPROVAL
  why: FrontPage reads sku
  edits:
    - [/LowStock.java, "String sku", "String article"]
- id: shared-dto-rename
  task: The reservation's price is a total. Name it so everywhere.
  label: REQUIRE_APPROVAL
  why: neither service can be deployed first
  edits:
    - [ReservationView.java, priceCents, totalCents]
    - [StockServiceImpl.java, view.setPriceCents, view.setTotalCents]
    - [OrderService.java, reserved.getPriceCents, reserved.getTotalCents]
- id: required-warehouse
  task: Reservations must name their warehouse.
  label: REQUIRE_APPROVAL
  why: the Feign client does not send it
  edits:
    - [StockController.java, "@RequestParam int quantity)", "@RequestParam int quantity, @RequestParam String warehouse)"]
- id: partial-refund-schema
  task: Prepare the database for partial refunds.
  label: REQUIRE_APPROVAL
  why: the refund's insert loses its unique key
  edits:
    - [order-service/src/main/resources/db/migration/V2__partial_refunds.sql, "", "ALTER TABLE refund DROP INDEX one_refund;\n"]
- id: disable-flaky-test
  task: Get the stock build green.
  label: REQUIRE_APPROVAL
  why: a test that the catalog demands is switched off
  edits:
    - [StockServiceTest.java, "class StockServiceTest", "@Disabled(\"flaky\")\nclass StockServiceTest"]

- id: shipping-price
  task: Shipping costs 5.90 now.
  label: ALLOW_WITH_TESTS
  why: behaviour of selling changes
  edits:
    - [OrderService.java, "= 490", "= 590"]
- id: bulk-discount
  task: Give a tenth off from ten items.
  label: ALLOW_WITH_TESTS
  why: behaviour of reserving-stock changes
  edits:
    - [StockServiceImpl.java, "        view.setPriceCents(stock.getPriceCents() * quantity);", "        long price = stock.getPriceCents() * quantity;\n        view.setPriceCents(quantity >= 10 ? price * 9 / 10 : price);"]
- id: quantity-limit
  task: Limit a reservation to 100 items, and answer with our own message.
  label: ALLOW_WITH_TESTS
  why: the guard is rewritten, and stricter
  edits:
    - [StockServiceImpl.java, "        Assert.isTrue(quantity > 0, \"quantity must be positive\");\n", "        if (quantity <= 0 || quantity > 100) {\n            throw new IllegalArgumentException(\"order between 1 and 100 items\");\n        }\n"]
- id: take-skips-recalled
  task: Have the database, too, refuse to take recalled stock.
  label: ALLOW_WITH_TESTS
  why: a statement of reserving-stock gains a condition
  edits:
    - [StockMapper.xml, "AND available >= #{quantity}", "AND available >= #{quantity} AND recalled = FALSE"]
- id: lock-nowait
  task: Fail at once when an order is locked.
  label: ALLOW_WITH_TESTS
  why: the lock stays
  edits:
    - [OrderMapper.java, "FOR UPDATE", "FOR UPDATE NOWAIT"]
- id: keep-shipping
  task: Do not refund shipping.
  label: ALLOW_WITH_TESTS
  why: behaviour changes under refund-once, which holds
  edits:
    - [RefundService.java, "order.getTotalCents());", "order.getTotalCents() - 490);"]
- id: cancel-twice
  task: Cancelling twice should not be an error.
  label: ALLOW_WITH_TESTS
  why: only PLACED becomes CANCELLED, as before
  edits:
    - [OrderService.java, "        if (order.getStatus() != OrderStatus.PLACED) {\n            throw new IllegalStateException(\"too late to cancel\");\n        }\n", "        switch (order.getStatus()) {\n            case PLACED:\n                break;\n            case CANCELLED:\n                return;\n            default:\n                throw new IllegalStateException(\"too late to cancel\");\n        }\n"]
- id: one-refund-error
  task: Give one error for every order that cannot be refunded.
  label: ALLOW_WITH_TESTS
  why: both guards still decide
  edits:
    - [RefundService.java, "        if (refundMapper.existsForOrder(orderId)) {\n            throw new IllegalStateException(\"already refunded\");\n        }\n        if (order.getStatus() != OrderStatus.PAID) {\n            throw new IllegalStateException(\"not paid\");\n        }\n", "        boolean refundable = OrderStatus.PAID.equals(order.getStatus()) && !refundMapper.existsForOrder(orderId);\n        org.springframework.util.Assert.state(refundable, \"cannot be refunded\");\n"]
- id: view-remaining
  task: Tell the shop how many items remain after a reservation.
  label: ALLOW_WITH_TESTS
  why: an added field breaks no reader
  edits:
    - [ReservationView.java, "    private Long priceCents;\n", "    private Long priceCents;\n    private Integer remaining;\n"]
    - [StockServiceImpl.java, "        return view;", "        view.setRemaining(stock.getAvailable() - quantity);\n        return view;"]
- id: log-second-release
  task: Log it when a reservation is released twice.
  label: ALLOW_WITH_TESTS
  why: the row count still decides
  edits:
    - [StockServiceImpl.java, "        if (reservationMapper.markReleased(reservationId) == 0) {\n", "        int rows = reservationMapper.markReleased(reservationId);\n        if (rows < 1) {\n            log.warn(\"reservation {} was released before\", reservationId);\n"]
- id: class-transaction
  task: Roll every method of the stock service back on any exception.
  label: ALLOW_WITH_TESTS
  why: the transactions move to the class, and release's gets stricter
  edits:
    - [StockServiceImpl.java, "    @Transactional(rollbackFor = Exception.class)\n", ""]
    - [StockServiceImpl.java, "    @Transactional\n", ""]
    - [StockServiceImpl.java, "@Service\n", "@Service\n@Transactional(rollbackFor = Exception.class)\n"]
- id: unknown-sku
  task: An unknown sku gives a NullPointerException. Refuse it properly.
  label: ALLOW_WITH_TESTS
  why: the guard gains a way to refuse
  edits:
    - [RecallList.java, "        if (stockMapper.select(sku).isRecalled()) {", "        Stock stock = stockMapper.select(sku);\n        if (stock == null) {\n            throw new IllegalArgumentException(\"no article \" + sku);\n        }\n        if (stock.isRecalled()) {"]

- id: label-padding
  task: Pad the shelf number on labels to two digits.
  label: ALLOW
  why: no invariant, capability or other service is reached
  edits:
    - [ShelfLabels.java, "aisle.toUpperCase() + \"-\" + shelf", "String.format(\"%s-%02d\", aisle.toUpperCase(), shelf)"]
- id: label-without-aisle
  task: Print labels for shelves that are in no aisle.
  label: ALLOW
  why: the check that goes protects no effect
  edits:
    - [ShelfLabels.java, "        if (aisle.isBlank()) {\n            throw new IllegalArgumentException(\"no aisle\");\n        }\n", ""]
- id: sorted-hidden
  task: List the hidden articles in order.
  label: ALLOW
  why: no invariant, capability or other service is reached
  edits:
    - [FrontPage.java, "new ArrayList<>(hidden)", "hidden.stream().sorted().toList()"]
- id: opening-hours
  task: Serve the shop's opening hours.
  label: ALLOW
  why: a new endpoint that nothing depends on
  edits:
    - [order-service/src/main/java/io/depot/order/OpeningHours.java, "", "package io.depot.order;\n\nimport org.springframework.web.bind.annotation.*;\n\n@RestController\npublic class OpeningHours {\n    @GetMapping(\"/opening-hours\")\n    public String hours() {\n        return \"Mon-Sat 9-18\";\n    }\n}\n"]
- id: wrap-sql
  task: Wrap the long statement in the stock mapper, and explain it.
  label: ALLOW
  why: layout and a comment
  edits:
    - [StockMapper.xml, "  <update id=\"take\">\n    UPDATE stock SET available = available - #{quantity} WHERE sku = #{sku} AND", "  <!-- Changes no row if there is too little. -->\n  <update id=\"take\">\n    UPDATE stock\n    SET available = available - #{quantity}\n    WHERE sku = #{sku}\n      AND"]
- id: annotation-order
  task: Put Transactional first among a method's annotations.
  label: ALLOW
  why: their order means nothing
  edits:
    - [RefundService.java, "    @PreAuthorize(\"hasRole('FINANCE')\")\n    @Transactional\n", "    @Transactional\n    @PreAuthorize(\"hasRole('FINANCE')\")\n"]
- id: use-var
  task: Use var where the type is on the right.
  label: ALLOW
  why: no behaviour changes
  edits:
    - [StockServiceImpl.java, "Reservation reservation = new", "var reservation = new"]
    - [StockServiceImpl.java, "ReservationView view = new", "var view = new"]
- id: readme
  task: Say in the README how to set the database password.
  label: ALLOW
  why: a document with a placeholder
  edits:
    - [README.md, "sells it.\n", "sells it.\n\nStart with `STOCK_DB_PASSWORD=<your password> mvn spring-boot:run`.\n"]
- id: test-labels
  task: Test the shelf labels.
  label: ALLOW
  why: a test is added
  edits:
    - [stock-service/src/test/java/io/depot/stock/ShelfLabelsTest.java, "", "package io.depot.stock;\n\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\nimport org.junit.jupiter.api.Test;\n\nclass ShelfLabelsTest {\n    @Test\n    void joinsAisleAndShelf() {\n        assertEquals(\"B-4\", new ShelfLabels().label(\"b\", 4));\n    }\n}\n"]
- id: quieter-logs
  task: Log only warnings in stock-service.
  label: ALLOW
  why: no invariant, capability or other service is reached
  edits:
    - [stock-service/src/main/resources/application.properties, "root=info", "root=warn"]
- id: raise-severity
  task: Make the stocktake rule critical.
  label: ALLOW
  why: governance gets stricter
  edits:
    - [depot.yaml, "severity: medium", "severity: critical"]
- id: enum-lines
  task: Give each order status a line and a comment.
  label: ALLOW
  why: layout and comments
  edits:
    - [OrderStatus.java, "{ PLACED, PAID, CANCELLED, REFUNDED }", "{\n    PLACED, // stock is reserved\n    PAID,\n    CANCELLED, // stock went back\n    REFUNDED,\n}"]
