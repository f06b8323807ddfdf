package rest_test

import (
	"testing"

	"bizguard/ingest/extract/rest"
	"bizguard/ingest/link"
)

func TestMayReach(t *testing.T) {
	endpoint := &link.Port{Verb: "GET", Address: "/api/orders/{id}/lines"}
	for detail, want := range map[string]bool{
		"ANY {}": true, "GET {}/orders/{}/lines": true, "GET {}/orders/{}": true, "GET http://orders/{}": true, "GET {}/lines": true,
		"POST {}": false, "GET {}/users/{}": false, "GET {}/orders": false, "GET http://example.com/{}": false,
	} {
		if got := rest.MayReach(detail, endpoint); got != want {
			t.Errorf("%s: got %v", detail, got)
		}
	}
}
