package link_test

import (
	"os"
	"path/filepath"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

func TestCalls(t *testing.T) {
	paths, _ := filepath.Glob("testdata/calls/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			ingesttest.Want(t, string(archive), graphdb.Calls)
		})
	}
}

func TestLombokAndRecordsReachFields(t *testing.T) {
	ingesttest.Want(t, `
-- p/Order.java --
package p;
import lombok.*;
@Data @Builder class Order { // want #line #paid
  private Line line;
  private boolean paid;
}
-- p/Line.java --
package p;
record Line(int price) {} // want #price
-- p/Use.java --
package p;
class Use {
  int price(Order o) { return o.getLine().price(); } // want Order#line Line#price
  void pay(Order o) { o.setPaid(!o.isPaid()); } // want #paid #paid
  Line made() { return Order.builder().paid(true).build().getLine(); } // want #paid #line
}
`, graphdb.ReadsField, graphdb.WritesField)
}
