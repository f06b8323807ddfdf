package lexical

import "testing"

func TestQueriesCoverTheirVariants(t *testing.T) {
	for query, text := range map[string]string{
		"the order service pays": "OrderService.pay()",
		"order_id":               "orderId",
		"parse http body":        "parseHTTPBody",
		"ordering coupons":       "a coupon was ordered",
		"die Rechnungen":         "Rechnung",
		"Gebuehr":                "Gebühren",
		"Maßnahme":               "MASSNAHMEN",
		"Gebu\u0308hr":           "Gebühr",
		"什么是库存？":                 "扣减库存使用条件更新",
		"Ｒｅｄｉｓ锁":                 "锁 redis",
		`"a*" AND (retry) -x^`:   "retries",
	} {
		var a Analyzer
		if got := Rank(a.Bag(query), []Bag{a.Bag(text), a.Bag("unrelated")}, Exact); got[0].Coverage < 0.999 || got[1].Score != 0 {
			t.Errorf("%q in %q: %+v", query, text, got)
		}
	}
}

func TestCompoundsMatchEitherWay(t *testing.T) {
	var a Analyzer
	for _, pair := range [][2]string{{"Lastschriftmandat", "Mandat"}, {"Frist", "Widerrufsfrist"}} {
		bags := []Bag{a.Bag(pair[1])}
		if Rank(a.Bag(pair[0]), bags, Compounds)[0].Coverage != 0.5 || Rank(a.Bag(pair[0]), bags, Exact)[0].Score != 0 {
			t.Error(pair)
		}
	}
}

func TestRareWordsAndShortTextsCountMore(t *testing.T) {
	var a Analyzer
	got := Rank(a.Bag("coupon ledger"), []Bag{a.Bag("ledger"), a.Bag("coupon"), a.Bag("coupon shop basket till"), {}}, Exact)
	if !(got[0].Score > got[1].Score && got[1].Score > got[2].Score && got[2].Score > 0 && got[3].Score == 0) {
		t.Errorf("%+v", got)
	}
}
