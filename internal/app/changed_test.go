package app

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"bizguard/fixtures"
	"bizguard/graphdb"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/testkit"
	"bizguard/query"
)

func TestARenamedEndpointChangesNoField(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	dir := t.TempDir()
	testkit.Must(0, fixtures.Write(fixtures.Coupons, dir))
	const controller = "coupon-core/src/main/java/com/example/coupon/RedemptionController.java"
	was := testkit.Must(os.ReadFile(filepath.Join(dir, controller)))
	a := testkit.Must(Open(Options{Dir: dir, Home: t.TempDir()}))
	defer a.Close()
	diff := patch.Unified([]source.Edit{{OldPath: controller, NewPath: controller, Old: was, New: bytes.Replace(was, []byte("/redeem"), []byte("/spend"), 1)}})
	impact, removed := testkit.Must(a.Check(t.Context(), Request{Diff: []byte(diff)})).Impact, 0
	for _, symbol := range impact.Changed {
		if symbol.Type == graphdb.Field || symbol.Type == graphdb.WireField && symbol.How != query.Redeclared {
			t.Errorf("%s counts as %s", symbol.ID, symbol.How)
		} else if symbol.How == query.Removed {
			removed++
		}
	}
	if removed != 1 || len(impact.Services) < 2 {
		t.Errorf("%+v", impact)
	}
}
