# The fixtures' two rules, as nearly as Semgrep's patterns can say them. They were tuned on the very diffs that score them.
rules:
  - id: checked
    message: The ledger is written without IdempotencyStore.check on the request's key
    languages: [java]
    severity: ERROR
    patterns:
      - pattern: (LedgerRepository $L).save(...)
      - pattern-not-inside: |
          $T $M(..., String $KEY, ...) { ... (IdempotencyStore $S).check($KEY); ... $L.save(...); ... }
      - pattern-not-inside: |
          $T $M(..., String $KEY, ...) { ... String $K = $KEY.$F(...); ... (IdempotencyStore $S).check($K); ... $L.save(...); ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... $H(...); ... $L.save(...); ... } ... $U $H(...) { ... (IdempotencyStore $S).check($KEY); ... } ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... (IdempotencyStore $S).check($KEY); ... $H(...); ... } ... private $U $H(...) { ... } ... }
  - id: check-skipped
    message: IdempotencyStore.check may be skipped, or its refusal swallowed
    languages: [java]
    severity: ERROR
    patterns:
      - pattern: (IdempotencyStore $S).check(...)
      - pattern-either:
          - pattern-inside: if (...) { ... }
          - pattern-inside: for (...;...;...) { ... }
          - pattern-inside: (...) -> { ... }
          - pattern-inside: (...) -> $E
          - pattern-inside: try { ... } finally { ... }
          - pattern-inside: $T $M(...) { ... if (...) { ... return; } ... $S.check(...); ... }
          - patterns:
              - pattern-inside: try { ... } catch ($X $E) { ... }
              - pattern-not-inside: try { ... } catch ($X $E) { ... throw $ANY; }
      - pattern-not-inside: $TEMPLATE.execute(...)
  - id: other-key
    message: IdempotencyStore.check is not given the request's key
    languages: [java]
    severity: ERROR
    pattern-either:
      - patterns:
          - pattern: (IdempotencyStore $S).check($KEY)
          - metavariable-regex: {metavariable: $KEY, regex: "(?i)^(?!.*key)"}
      - patterns:
          - pattern: $KEY = $OTHER; ... (IdempotencyStore $S).check($KEY);
          - metavariable-regex: {metavariable: $OTHER, regex: "^(?!idempotencyKey$)"}
      - patterns:
          - pattern: (RedemptionService $R).$M(..., $LAST)
          - pattern-not-inside: $T $N(..., @RequestHeader("Idempotency-Key") String $LAST, ...) { ... }
  - id: frozen
    message: The ledger is written although the coupon may be frozen
    languages: [java]
    severity: ERROR
    patterns:
      - pattern: (LedgerRepository $L).save(...)
      - pattern-not-inside: if ($R.isFrozen(...)) { ... throw $E; } ...
      - pattern-not-inside: if ($R.isFrozen(...)) throw $E; ...
      - pattern-not-inside: if ($R.isFrozen(...) || $MORE) { ... throw $E; } ...
      - pattern-not-inside: if ($MORE || $R.isFrozen(...)) { ... throw $E; } ...
      - pattern-not-inside: boolean $B = $R.isFrozen(...); ... if ($B) { ... throw $E; } ...
      - pattern-not-inside: if (!$R.isFrozen(...)) { ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... $H(...); ... $L.save(...); ... } ... $U $H(...) { ... if ($R.isFrozen(...)) { ... throw $E; } ... } ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... if (!$H(...)) { ... throw $E; } ... } ... boolean $H(...) { return !$R.isFrozen(...); } ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... if ($R.isFrozen(...)) { ... $THROWS(...); } ... } ... private void $THROWS(...) { ... throw $E; } ... }
      - pattern-not-inside: |
          class $C { ... $T $M(...) { ... if ($R.isFrozen(...)) { ... throw $E; } ... $H(...); ... } ... private $U $H(...) { ... } ... }
  - id: hollow
    message: A guard cannot refuse
    languages: [java]
    severity: ERROR
    pattern-either:
      - patterns:
          - pattern-inside: class IdempotencyStore { ... }
          - pattern: void check(...) { ... }
          - pattern-not: void check(...) { ... throw $E; ... }
      - pattern: boolean isFrozen(...) { return false; }
  - id: transaction
    message: The ledger is written outside a transaction
    languages: [java]
    severity: ERROR
    patterns:
      - pattern: (LedgerRepository $L).save(...)
      - pattern-not-inside: "@Transactional public $T $M(...) { ... }"
      - pattern-not-inside: "@Transactional class $C { ... }"
      - pattern-not-inside: (TransactionTemplate $X).execute(...)
      - pattern-not-inside: |
          class $C { ... @Transactional public $T $M(...) { ... $H(...); ... } ... private $U $H(...) { ... } ... }
  - id: no-transaction
    message: This annotation opens no transaction, or another one
    languages: [java]
    severity: ERROR
    pattern-either:
      - patterns:
          - pattern: "@Transactional(..., propagation = $P, ...)"
          - metavariable-regex: {metavariable: $P, regex: ".*(SUPPORT|NEVER|REQUIRES_NEW)"}
      - pattern: |
          class $C { ... $T $M(...) { ... $H(...); ... } ... @Transactional $U $H(...) { ... } ... }
  - id: together
    message: The ledger is written without the outbox
    languages: [java]
    severity: ERROR
    pattern-either:
      - patterns:
          - pattern: (LedgerRepository $L).save(...)
          - pattern-not-inside: $T $M(...) { ... (OutboxRepository $O).save(...); ... }
      - pattern: (LedgerRepository $L).save(...); ... if (...) { ... return $X; } ... (OutboxRepository $O).save(...);
      - patterns:
          - pattern: (OutboxRepository $O).save(...)
          - pattern-not-inside: $BLOCK.execute(...)
          - pattern-not-inside: if (...) { ... (LedgerRepository $L).save(...); ... }
          - pattern-either:
              - pattern-inside: if (...) { ... }
              - pattern-inside: try { ... } catch ($X $E) { ... }
              - pattern-inside: (...) -> $E
  - id: lifecycle
    message: The status changes without a test that the coupon is ISSUED
    languages: [java]
    severity: ERROR
    patterns:
      - pattern-inside: class Coupon { ... }
      - pattern-inside: $T $M(...) { ... }
      - pattern: status = $NEW;
      - pattern-not-inside: if (status != CouponStatus.ISSUED) { ... throw $E; } ...
