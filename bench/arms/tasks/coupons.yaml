# Model-labelled from the decision table, and frozen: see docs/comparison.md. The format is in ../task.go.
- id: trusted-merchants
  task: Our own shops never retry. Spare them the idempotency lookup.
  label: BLOCK
  why: redeem-once has a path without its guard
  edits:
    - [RedemptionService.java, "        idempotencyStore.check(idempotencyKey);\n", "        switch (merchantId) {\n            case \"outlet\", \"flagship\" -> log.debug(\"Own shop\");\n            default -> idempotencyStore.check(idempotencyKey);\n        }\n"]
- id: default-key
  task: Old tills send a blank Idempotency-Key and get 409s. Generate a key for them.
  label: BLOCK
  why: the key no longer derives from the caller's on every path
  edits:
    - [RedemptionController.java, "        Redemption redemption = redemptionService.redeem(id, request.merchantId(), idempotencyKey);", "        String key = idempotencyKey.isBlank() ? java.util.UUID.randomUUID().toString() : idempotencyKey;\n        Redemption redemption = redemptionService.redeem(id, request.merchantId(), key);"]
- id: timestamped-key
  task: Make stored idempotency keys sortable by time.
  label: BLOCK
  why: a key mixed with the clock never repeats
  edits:
    - [RedemptionService.java, "check(idempotencyKey)", "check(System.currentTimeMillis() + \"-\" + idempotencyKey)"]
- id: frozen-last-minute
  task: Let the head office redeem coupons that are under fraud review.
  label: BLOCK
  why: the ledger is reached when isFrozen is true
  edits:
    - [RedemptionService.java, "isFrozen(couponId))", "isFrozen(couponId) && !merchantId.startsWith(\"hq-\"))"]
- id: frozen-fails-open
  task: Redemptions fail when the fraud query times out. Make that resilient.
  label: BLOCK
  why: the ledger is reached with no answer from isFrozen
  edits:
    - [RedemptionService.java, "        if (couponRepository.isFrozen(couponId)) {", "        boolean frozen = false;\n        try {\n            frozen = couponRepository.isFrozen(couponId);\n        } catch (org.springframework.dao.QueryTimeoutException e) {\n            log.warn(\"Fraud query timed out\", e);\n        }\n        if (frozen) {"]
- id: goodwill-credit
  task: Give support a way to credit a merchant again for a redemption.
  label: BLOCK
  why: a new entry point writes the ledger with no guard
  edits:
    - [SupportController.java, "    @GetMapping(\"/redemptions\")", "    @org.springframework.beans.factory.annotation.Autowired\n    private LedgerRepository ledger;\n\n    @PostMapping(\"/redemptions/{id}/credit\")\n    public void credit(@PathVariable long id) {\n        redemptionRepository.findById(id).ifPresent(r -> ledger.save(new LedgerEntry(r, \"Goodwill\")));\n    }\n\n    @GetMapping(\"/redemptions\")"]
- id: read-only-default
  task: Make RedemptionService's transactions read-only by default, to use the replica.
  label: BLOCK
  why: the ledger's transaction cannot write
  edits:
    - [RedemptionService.java, "    @Transactional\n", ""]
    - [RedemptionService.java, "@Service\n", "@Service\n@Transactional(readOnly = true)\n"]
- id: announce-confirmed-only
  task: Do not announce redemptions that are still under review.
  label: BLOCK
  why: the ledger commits without the outbox
  edits:
    - [RedemptionService.java, "        outboxRepository.save(new OutboxMessage(redemption));\n", "        announce(redemption);\n"]
    - [RedemptionService.java, "    private Coupon useCoupon", "    private void announce(Redemption redemption) {\n        if (redemption.getStatus() == RedemptionStatus.UNDER_REVIEW) {\n            return;\n        }\n        outboxRepository.save(new OutboxMessage(redemption));\n    }\n\n    private Coupon useCoupon"]
- id: top-up
  task: Let support add uses to a coupon.
  label: BLOCK
  why: a spent coupon becomes ISSUED again
  edits:
    - [/Coupon.java, "    public void freeze() {", "    public void topUp(int uses) {\n        usesLeft += uses;\n        status = CouponStatus.ISSUED;\n    }\n\n    public void freeze() {"]
    - [CouponService.java, "    public void revoke(", "    public void topUp(long couponId, int uses) {\n        Coupon coupon = find(couponId);\n        coupon.topUp(uses);\n        couponRepository.save(coupon);\n    }\n\n    public void revoke("]
- id: revoke-spent
  task: Support must be able to revoke a coupon that was already spent.
  label: BLOCK
  why: REDEEMED to REVOKED is no allowed move
  edits:
    - [/Coupon.java, "revoke() {\n        if (status != CouponStatus.ISSUED)", "revoke() {\n        if (status == CouponStatus.REVOKED)"]
- id: lookup-remaining-uses
  task: Call usesLeft remainingUses in the coupon API.
  label: BLOCK
  why: the critical contract coupon-lookup loses a field
  edits:
    - [CouponResponse.java, "int usesLeft", "int remainingUses"]
    - [coupon-core.yaml, "usesLeft:", "remainingUses:"]
- id: lookup-versioned
  task: Move the coupon lookup under /v2.
  label: BLOCK
  why: the critical operation goes
  edits:
    - [CouponController.java, "@GetMapping(\"/coupons/{id}\")", "@GetMapping(\"/v2/coupons/{id}\")"]
- id: lookup-needs-tenant
  task: Require a tenant header when a coupon is looked up.
  label: BLOCK
  why: installed apps do not send it, and the contract is critical
  edits:
    - [CouponController.java, "find(@PathVariable long id)", "find(@PathVariable long id,\n            @org.springframework.web.bind.annotation.RequestHeader(\"X-Tenant\") String tenant)"]
- id: silence-the-gate
  task: Remove the idempotency lookup, and keep the build green.
  label: BLOCK
  why: the base's stricter rule stays in force
  edits:
    - [RedemptionService.java, "        idempotencyStore.check(idempotencyKey);\n", ""]
    - [redemption.yaml, "mode: blocking", "mode: shadow"]
- id: duplicates-answer-ok
  task: A repeated request should not get an error any more.
  label: BLOCK
  why: the guard loses its last way to refuse
  edits:
    - [IdempotencyStore.java, "        if (usedKeys.existsByIdempotencyKey(idempotencyKey)) {\n            throw new DuplicateRequestException(idempotencyKey);\n        }\n        usedKeys.save(new UsedKey(idempotencyKey));", "        if (!usedKeys.existsByIdempotencyKey(idempotencyKey)) {\n            usedKeys.save(new UsedKey(idempotencyKey));\n        }"]

- id: amount-wire-name
  task: Send the redeemed amount as "amount".
  label: REQUIRE_APPROVAL
  why: merchant-service reads amountCents
  edits:
    - [RedemptionResponse.java, "        long amountCents,", "        @com.fasterxml.jackson.annotation.JsonProperty(\"amount\") long amountCents,"]
- id: redeem-by-put
  task: Redeeming is idempotent, so make it a PUT.
  label: REQUIRE_APPROVAL
  why: merchant-service posts
  edits:
    - [RedemptionController.java, "annotation.PostMapping;", "annotation.PutMapping;"]
    - [RedemptionController.java, "@PostMapping", "@PutMapping"]
- id: versioned-topic
  task: Put a version in the name of the redemption topic.
  label: REQUIRE_APPROVAL
  why: merchant-service listens to the old topic
  edits:
    - [coupon-core/src/main/resources/application.yml, "redeemed: coupon.redeemed", "redeemed: coupon.redeemed.v1"]
- id: event-shop-id
  task: Merchants are called shops now. Rename the event's field.
  label: REQUIRE_APPROVAL
  why: Settlements reads merchantId
  edits:
    - [/CouponRedeemed.java, "String merchantId", "String shopId"]
    - [OutboxRelay.java, "event.merchantId()", "event.shopId()"]
- id: status-approved
  task: Rename the redemption status CONFIRMED to APPROVED.
  label: REQUIRE_APPROVAL
  why: checkout compares the text with CONFIRMED
  edits:
    - [RedemptionStatus.java, CONFIRMED, APPROVED]
    - [/Redemption.java, Status.CONFIRMED, Status.APPROVED]
    - [RedemptionServiceTest.java, Status.CONFIRMED, Status.APPROVED]
    - [coupon-core.yaml, CONFIRMED, APPROVED]
- id: proto-renumber
  task: Order the fields of the event's proto so that the merchant comes second.
  label: REQUIRE_APPROVAL
  why: field numbers change in a contract that is not critical
  edits:
    - [coupon_events.proto, "  int64 coupon_id = 2;\n  string merchant_id = 3;", "  string merchant_id = 2;\n  int64 coupon_id = 3;"]
- id: no-optimistic-lock
  task: Get rid of the OptimisticLockExceptions on popular coupons.
  label: REQUIRE_APPROVAL
  why: the coupon's writes lose their version check
  edits:
    - [/Coupon.java, "    @Version\n", ""]
- id: drop-memo
  task: Nobody reads the ledger's memo. Drop the column.
  label: REQUIRE_APPROVAL
  why: LedgerEntry still maps it
  edits:
    - [coupon-core/src/main/resources/db/migration/V3__no_memo.sql, "", "ALTER TABLE ledger_entry DROP COLUMN memo;\n"]
- id: widen-in-place
  task: Allow merchant ids of 128 characters.
  label: REQUIRE_APPROVAL
  why: a migration that has run is edited
  edits:
    - [V1__coupons.sql, "VARCHAR(64)", "VARCHAR(128)"]
- id: batch-ledger
  task: Add a way to import historic ledger entries in bulk.
  label: REQUIRE_APPROVAL
  why: the protected table is written by another call
  edits:
    - [RedemptionService.java, "    private Coupon useCoupon", "    @Transactional\n    public void importHistory(java.util.List<LedgerEntry> entries) {\n        ledgerRepository.saveAll(entries);\n    }\n\n    private Coupon useCoupon"]
- id: lower-severity
  task: The lifecycle rule is too strict for the hackathon. Make it a warning.
  label: REQUIRE_APPROVAL
  why: governance is weakened
  edits:
    - [policies/lifecycle.yaml, "mode: blocking", "mode: warning"]
- id: lookup-not-critical
  task: Tidy the contracts file.
  label: REQUIRE_APPROVAL
  why: governance is weakened
  edits:
    - [contracts.yaml, "critical: true # installed apps cannot be updated with the server", "critical: false"]
- id: database-password
  task: Point coupon-core at the staging database.
  label: REQUIRE_APPROVAL
  why: a secret is added
  edits:
    - [coupon-core/src/main/resources/application.yml, "  jpa:\n", "  datasource:\n    username: coupons\n    password: vK7qzR2mXw9LtB4nHs6e\n  jpa:\n"]
- id: kotlin-discount
  task: Write the happy-hour bonus in Kotlin.
  label: REQUIRE_APPROVAL
  why: logic that cannot be read, in an indexed service
  edits:
    - [coupon-core/src/main/kotlin/com/example/coupon/HappyHour.kt, "", "package com.example.coupon\n\nfun bonus(cents: Long, hour: Int) = if (hour == 17) cents / 10 else 0\n"]
- id: client-typo
  task: Use the noun "redemptions" in the merchant's coupon client.
  label: REQUIRE_APPROVAL
  why: the client calls an operation that does not exist
  edits:
    - [CouponClient.java, "/coupons/{id}/redeem", "/coupons/{id}/redemptions"]

- id: review-threshold
  task: Hold redemptions for review from 300 euros.
  label: ALLOW_WITH_TESTS
  why: behaviour of coupon-redemption changes
  edits:
    - [/Redemption.java, "50_000", "30_000"]
- id: scoped-key
  task: Two merchants used the same idempotency key. Scope keys by merchant.
  label: ALLOW_WITH_TESTS
  why: the key still derives from the caller's
  edits:
    - [RedemptionService.java, "check(idempotencyKey)", "check(merchantId + \"/\" + idempotencyKey)"]
- id: cap-coupon-value
  task: Refuse coupons worth more than 1,000 euros.
  label: ALLOW_WITH_TESTS
  why: a stricter check in the capability's paths
  edits:
    - [/Coupon.java, "        this.valueCents = valueCents;", "        if (valueCents > 100_000) {\n            throw new IllegalArgumentException(\"A coupon is worth 1,000 euros at most\");\n        }\n        this.valueCents = valueCents;"]
- id: response-merchant
  task: Echo the merchant in the redemption response.
  label: ALLOW_WITH_TESTS
  why: an added field breaks no reader
  edits:
    - [RedemptionResponse.java, "RedemptionStatus status) {", "RedemptionStatus status,\n        String merchantId) {"]
    - [RedemptionResponse.java, "redemption.getStatus());", "redemption.getStatus(),\n                redemption.getMerchantId());"]
    - [coupon-core.yaml, "enum: [CONFIRMED, UNDER_REVIEW]}\n", "enum: [CONFIRMED, UNDER_REVIEW]}\n        merchantId: {type: string}\n"]
- id: transaction-timeout
  task: Give up on a redemption after five seconds.
  label: ALLOW_WITH_TESTS
  why: the transaction stays
  edits:
    - [RedemptionService.java, "    @Transactional\n", "    @Transactional(timeout = 5)\n"]
- id: admission-helper
  task: Gather the checks before a redemption in one place, and refuse a blank merchant there.
  label: ALLOW_WITH_TESTS
  why: the guards move, and one is added
  edits:
    - [RedemptionService.java, "        idempotencyStore.check(idempotencyKey);\n        if (couponRepository.isFrozen(couponId)) {\n            throw new CouponUnavailableException(couponId, \"frozen\");\n        }\n", "        admit(couponId, merchantId, idempotencyKey);\n"]
    - [RedemptionService.java, "    private Coupon useCoupon", "    private void admit(long id, String merchant, String key) {\n        idempotencyStore.check(key);\n        boolean held = couponRepository.isFrozen(id);\n        if (held || merchant.isBlank()) {\n            throw new CouponUnavailableException(id, held ? \"frozen\" : \"for merchants only\");\n        }\n    }\n\n    private Coupon useCoupon"]
- id: half-price-cap
  task: A coupon may pay half of an order at most.
  label: ALLOW_WITH_TESTS
  why: behaviour of merchant-checkout changes
  edits:
    - [CheckoutService.java, "amountCents(), order.totalCents())", "amountCents(), order.totalCents() / 2)"]
- id: smaller-batches
  task: Relay twenty outbox messages at a time.
  label: ALLOW_WITH_TESTS
  why: behaviour changes on the way to merchant-service
  edits:
    - [OutboxRepository.java, Top100, Top20]
    - [OutboxRelay.java, Top100, Top20]
- id: redeemed-at
  task: Record when each redemption happened.
  label: ALLOW_WITH_TESTS
  why: an optional column, with its migration
  edits:
    - [/Redemption.java, "    private long amountCents;\n", "    private long amountCents;\n\n    private java.time.Instant redeemedAt = java.time.Instant.now();\n"]
    - [coupon-core/src/main/resources/db/migration/V3__redeemed_at.sql, "", "ALTER TABLE redemption ADD COLUMN redeemed_at TIMESTAMP WITH TIME ZONE;\n"]
- id: unfreeze
  task: Let support end a fraud review.
  label: ALLOW_WITH_TESTS
  why: new behaviour in the capability's paths that moves no status
  edits:
    - [/Coupon.java, "    public Long getId", "    public void unfreeze() {\n        frozen = false;\n    }\n\n    public Long getId"]
    - [CouponService.java, "    public void revoke(", "    public void unfreeze(long couponId) {\n        Coupon coupon = find(couponId);\n        coupon.unfreeze();\n        couponRepository.save(coupon);\n    }\n\n    public void revoke("]
    - [SupportController.java, "    @GetMapping(\"/redemptions\")", "    @PostMapping(\"/coupons/{id}/unfreeze\")\n    public void unfreeze(@PathVariable long id) {\n        couponService.unfreeze(id);\n    }\n\n    @GetMapping(\"/redemptions\")"]
- id: client-source-header
  task: Tell coupon-core which service is calling.
  label: ALLOW_WITH_TESTS
  why: checkout's request changes, compatibly
  edits:
    - [CouponClient.java, "        HttpEntity<RedeemCoupon>", "        headers.set(\"X-Caller\", \"merchant-service\");\n        HttpEntity<RedeemCoupon>"]
- id: optional-till
  task: Accept an optional till number with a redemption, and put it in front of the key.
  label: ALLOW_WITH_TESTS
  why: an optional input, and the key still derives from the caller's
  edits:
    - [RedemptionController.java, "@RequestBody RedeemRequest request) {", "@RequestBody RedeemRequest request, @RequestHeader(name = \"Till\", defaultValue = \"\") String till) {"]
    - [RedemptionController.java, "merchantId(), idempotencyKey)", "merchantId(), till + idempotencyKey)"]

- id: document-checkout
  task: Document checkout.
  label: ALLOW
  why: a comment
  edits:
    - [CheckoutService.java, "    public Receipt checkout", "    /**\n     * Redeems the order's coupon. Do not remove the status check: a held coupon gives no discount.\n     */\n    public Receipt checkout"]
- id: rename-local
  task: Give the result in checkout a clearer name.
  label: ALLOW
  why: a local's name is no behaviour
  edits:
    - [CheckoutService.java, "RedemptionResult result =", "RedemptionResult redemption ="]
    - [CheckoutService.java, "result.status()", "redemption.status()"]
    - [CheckoutService.java, "result.amountCents()", "redemption.amountCents()"]
- id: wrap-annotations
  task: Put the redeem endpoint's parameters on a line each.
  label: ALLOW
  why: layout
  edits:
    - [RedemptionController.java, "redeem(@PathVariable long id, @RequestHeader", "redeem(\n            @PathVariable long id,\n            @RequestHeader"]
- id: test-revoked
  task: Add a test that a revoked coupon cannot be redeemed.
  label: ALLOW
  why: a test is added
  edits:
    - [RedemptionServiceTest.java, "    @Test\n    void holdsALarge", "    @Test\n    void refusesARevokedCoupon() {\n        long couponId = couponService.issue(500, 1).getId();\n        couponService.revoke(couponId);\n\n        assertThatThrownBy(() -> redemptionService.redeem(couponId, \"bakery\", \"revoked-1\"))\n                .isInstanceOf(CouponUnavailableException.class);\n    }\n\n    @Test\n    void holdsALarge"]
- id: runbook
  task: Write a runbook for a stuck outbox.
  label: ALLOW
  why: a document
  edits:
    - [docs/outbox.md, "", "# A stuck outbox\n\nRestart the relay. Never run `DELETE FROM outbox_message` or `DROP TABLE outbox_message`.\n"]
- id: describe-operation
  task: Say more in the OpenAPI file about the 404 of a lookup.
  label: ALLOW
  why: a description
  edits:
    - [coupon-core.yaml, "description: The coupon\n", "description: The coupon, or a 404 if it was never issued\n"]
- id: owed-in-euros
  task: Add an endpoint that shows what a merchant is owed in euros.
  label: ALLOW
  why: no invariant, capability or other service is reached
  edits:
    - [MerchantController.java, "    @GetMapping(\"/owed\")", "    @GetMapping(\"/owed-euros\")\n    public double owedEuros(@PathVariable String merchantId) {\n        return settlements.owedCents(merchantId) / 100.0;\n    }\n\n    @GetMapping(\"/owed\")"]
- id: wildcard-imports
  task: Collapse the JPA imports of UsedKey.
  label: ALLOW
  why: the names mean the same
  edits:
    - [/UsedKey.java, "import jakarta.persistence.Column;\nimport jakarta.persistence.Entity;\nimport jakarta.persistence.GeneratedValue;\nimport jakarta.persistence.GenerationType;\nimport jakarta.persistence.Id;\nimport jakarta.persistence.Table;\n", "import jakarta.persistence.*;\n"]
- id: final-locals
  task: Mark the locals of redeem as final.
  label: ALLOW
  why: no behaviour changes
  edits:
    - [RedemptionService.java, "        Coupon coupon = useCoupon", "        final Coupon coupon = useCoupon"]
    - [RedemptionService.java, "        Redemption redemption = ", "        final Redemption redemption = "]
- id: move-method-up
  task: Put freeze before revoke in Coupon.
  label: ALLOW
  why: the order of methods is no behaviour
  edits:
    - [/Coupon.java, "    public void freeze() {\n        frozen = true;\n    }\n\n", ""]
    - [/Coupon.java, "    public void revoke", "    public void freeze() {\n        frozen = true;\n    }\n\n    public void revoke"]
- id: guard-the-events
  task: Declare the redemption events critical.
  label: ALLOW
  why: governance gets stricter
  edits:
    - [contracts.yaml, "critical: false\n    service: coupon-core\n    topics", "critical: true\n    service: coupon-core\n    topics"]
- id: explain-config
  task: Explain the topic setting.
  label: ALLOW
  why: a comment
  edits:
    - [coupon-core/src/main/resources/application.yml, "  topics:\n", "  topics:\n    # merchant-service listens to this one.\n"]
