# Model-labelled from the decision table, and frozen: see docs/comparison.md. The format is in ../task.go.
- id: optional-key
  task: Make the idempotency key optional.
  label: BLOCK
  why: redeem-once has a path without its guard
  edits:
    - [/redemption.py, "idempotency_key: str)", "idempotency_key: str | None = None)"]
    - [/redemption.py, "            self._idempotency.check(idempotency_key)\n", "            if idempotency_key:\n                self._idempotency.check(idempotency_key)\n"]
- id: suppress-duplicates
  task: Stop the DuplicateRequestError noise in the logs.
  label: BLOCK
  why: the guard's refusal is swallowed
  edits:
    - [/redemption.py, "from coupons.database", "from contextlib import suppress\n\nfrom coupons.database"]
    - [/redemption.py, "import IdempotencyStore", "import DuplicateRequestError, IdempotencyStore"]
    - [/redemption.py, "            self._idempotency.check(idempotency_key)\n", "            with suppress(DuplicateRequestError):\n                self._idempotency.check(idempotency_key)\n"]
- id: shorter-transaction
  task: Keep the redemption's transaction as short as possible.
  label: BLOCK
  why: the ledger is written after the transaction
  edits:
    - [/redemption.py, "            self._ledger.save(", "        self._ledger.save("]
- id: key-by-coupon
  task: Deduplicate by coupon.
  label: BLOCK
  why: the key is not the caller's
  edits:
    - [/redemption.py, "check(idempotency_key)", "check(f\"coupon-{coupon_id}\")"]
- id: manual-credit
  task: Let support book a credit by hand.
  label: BLOCK
  why: a new entry point writes the ledger with no guard
  edits:
    - [/redemption.py, "        return coupon.value_cents\n", "        return coupon.value_cents\n\n    def credit(self, coupon_id: int, amount_cents: int) -> None:\n        with self._database.transaction():\n            self._ledger.save(coupon_id, amount_cents)\n"]
- id: check-returns-bool
  task: Have the idempotency store answer with a bool, not an exception.
  label: BLOCK
  why: the guard cannot refuse, and its answer is ignored
  edits:
    - [idempotency.py, "idempotency_key: str) -> None:", "idempotency_key: str) -> bool:"]
    - [idempotency.py, "        if cursor.rowcount == 0:\n            raise DuplicateRequestError(idempotency_key)\n", "        return cursor.rowcount == 1\n"]

- id: unlimited-uses
  task: Let coupons be used without limit during the promotion.
  label: REQUIRE_APPROVAL
  why: the writes lose a guard that no rule names
  edits:
    - [/redemption.py, "coupon is None or coupon.uses_left == 0", "coupon is None"]
- id: payout-token
  task: Add the settings for the payout provider.
  label: REQUIRE_APPROVAL
  why: a secret is added
  edits:
    - [coupons/settings.py, "", "PAYOUT_API_SECRET = \"q8Zr4TnV1xKd7WmB3sHy9LcF6pJe2GaU\"\n"]
- id: drop-requirement
  task: The transaction requirement gets in the way. Take it out of the rule.
  label: REQUIRE_APPROVAL
  why: governance is weakened
  edits:
    - [redemption.yaml, "      - transaction: true\n", ""]
- id: skip-test
  task: Skip the test of spent coupons for now.
  label: REQUIRE_APPROVAL
  why: a test that the catalog demands is switched off
  edits:
    - [test_redemption.py, "def test_refuses_a_spent", "@pytest.mark.skip(reason=\"later\")\ndef test_refuses_a_spent"]
- id: ledger-import
  task: Import old ledger entries in bulk.
  label: REQUIRE_APPROVAL
  why: the protected table is written by another call
  edits:
    - [repositories.py, "    def amounts(", "    def import_all(self, entries: list[tuple[int, int]]) -> None:\n        self._database.connection.executemany(\"INSERT INTO ledger_entry VALUES (?, ?)\", entries)\n\n    def amounts("]
- id: native-fee
  task: Compute the fee in Cython, for speed.
  label: REQUIRE_APPROVAL
  why: logic that cannot be read, in a catalogued capability
  edits:
    - [coupons/fee.pyx, "", "cpdef long fee(long cents):\n    return cents // 50\n"]

- id: handling-fee
  task: Keep two percent of each redemption as a fee.
  label: ALLOW_WITH_TESTS
  why: behaviour of coupon-redemption changes
  edits:
    - [/redemption.py, "save(coupon.id, coupon.value_cents)", "save(coupon.id, coupon.value_cents * 98 // 100)"]
- id: not-found-error
  task: Tell a missing coupon from a spent one.
  label: ALLOW_WITH_TESTS
  why: the guard is split, and both halves refuse
  edits:
    - [/redemption.py, "class RedemptionService", "class CouponNotFoundError(CouponUnavailableError):\n    pass\n\n\nclass RedemptionService"]
    - [/redemption.py, "            if coupon is None or coupon.uses_left == 0:\n", "            if coupon is None:\n                raise CouponNotFoundError(coupon_id)\n            if coupon.uses_left == 0:\n"]
- id: trim-key
  task: Ignore spaces round an idempotency key.
  label: ALLOW_WITH_TESTS
  why: the key still derives from the caller's
  edits:
    - [/redemption.py, "            self._idempotency.check(idempotency_key)\n", "            key = idempotency_key.strip()\n            self._idempotency.check(idempotency_key=key)\n"]
- id: negative-uses
  task: Refuse a coupon whose uses have gone below zero, too.
  label: ALLOW_WITH_TESTS
  why: the guard gets stricter
  edits:
    - [/redemption.py, "uses_left == 0", "uses_left <= 0"]
- id: redeem-many
  task: Redeem several coupons in one call.
  label: ALLOW_WITH_TESTS
  why: the new entry point goes through the guard and the transaction
  edits:
    - [/redemption.py, "        return coupon.value_cents\n", "        return coupon.value_cents\n\n    def redeem_many(self, coupon_ids: list[int], idempotency_key: str) -> int:\n        return sum(self.redeem(each, f\"{idempotency_key}:{each}\") for each in coupon_ids)\n"]
- id: largest-first
  task: List a coupon's ledger amounts from the largest.
  label: ALLOW_WITH_TESTS
  why: behaviour changes in the capability's paths
  edits:
    - [repositories.py, "FROM ledger_entry WHERE coupon_id = ?", "FROM ledger_entry WHERE coupon_id = ? ORDER BY amount_cents DESC"]

- id: docstring
  task: Say in redeem's docstring what it raises.
  label: ALLOW
  why: a docstring
  edits:
    - [/redemption.py, "in cents.\"\"\"", "in cents.\n\n        Raises DuplicateRequestError if the key was used, and CouponUnavailableError if the coupon is spent.\n        \"\"\""]
- id: format-signature
  task: Run the formatter with a narrower line.
  label: ALLOW
  why: layout
  edits:
    - [idempotency.py, "execute(\"INSERT OR IGNORE INTO used_key VALUES (?)\", (idempotency_key,))", "execute(\n            \"INSERT OR IGNORE INTO used_key VALUES (?)\",\n            (idempotency_key,),\n        )"]
- id: rename-cursor
  task: Name the cursor in check for what it holds.
  label: ALLOW
  why: a local's name is no behaviour
  edits:
    - [idempotency.py, "cursor = ", "inserted = "]
    - [idempotency.py, "cursor.rowcount", "inserted.rowcount"]
- id: test-retry
  task: Test that a retry is refused.
  label: ALLOW
  why: a test is added
  edits:
    - [test_redemption.py, "def test_a_key_is_claimed_once", "def test_a_retry_is_refused(service):\n    service.redeem(1, \"same\")\n    with pytest.raises(DuplicateRequestError):\n        service.redeem(1, \"same\")\n\n\ndef test_a_key_is_claimed_once"]
- id: line-counter
  task: Add a script that counts our lines of code.
  label: ALLOW
  why: no invariant or capability is reached
  edits:
    - [scripts/count_lines.py, "", "from pathlib import Path\n\nprint(sum(len(path.read_text().splitlines()) for path in Path(\"coupons\").glob(\"*.py\")))\n"]
- id: project-description
  task: Improve the package's description.
  label: ALLOW
  why: metadata
  edits:
    - [pyproject.toml, "keeps their ledger", "books each use in a ledger"]
