package trial

import (
	"slices"
	"strings"

	"bizguard/policy/flow"
)

// stake is what a business stands to lose where code speaks of certain things.
type stake struct {
	name   string
	weight int
	words  string
}

var stakes = [...]stake{
	{"money", 10, `pay payment payout refund wallet balance ledger journal money charge withdraw withdrawal deposit recharge
		settle settlement invoice repayment disburse disbursement debit credit brokerage commission loan savings billing
		fund transfer transaction`},
	{"stock", 9, "stock inventory seat ticket quota seckill reservation sku"},
	{"coupons", 9, "coupon voucher redeem redemption discount reward point points"},
	{"orders", 6, "order trade booking checkout purchase shipment contract"},
	{"access", 4, "password credential permission role account"},
}

// triviaWords mark what only describes or records the things above.
const triviaWords = "log logs config configuration template demo comment history statistics category tag cache test sample type product mapping note app channel plan task line detail param"

func speaksOf(name, words string) bool { return flow.HasWord(name, strings.Fields(words)...) }

// stakeOf weighs an effect by the name of its target, and less by the names of the code that leads to it.
func stakeOf(target string, code ...string) stake {
	best := stake{weight: 1}
	for _, s := range stakes {
		if !speaksOf(target, s.words) {
			if !slices.ContainsFunc(code, func(name string) bool { return speaksOf(name, s.words) }) {
				continue
			}
			s.weight /= 2
		}
		if s.weight > best.weight {
			best = s
		}
	}
	if speaksOf(target, triviaWords) {
		best.weight = max(1, best.weight/4)
	}
	return best
}

// soundsIdempotent holds for the names of guards and keys that keep a request from running twice.
func soundsIdempotent(name string) bool {
	return speaksOf(name, "idempotent idempotency idempotence duplicate duplicated dedup nonce replay")
}

// movesValue holds for a method that is named for a step of business, and not for keeping a list.
func movesValue(name string) bool {
	return flow.StartsWith(name, strings.Fields(`pay refund redeem use take transfer withdraw deposit recharge settle disburse repay
		lock reserve cancel approve confirm consume notify`)...) ||
		speaksOf(name, "deduct reduce decr decrease incr increase freeze unfreeze balance price amount paid refunded repayment consumption")
}
