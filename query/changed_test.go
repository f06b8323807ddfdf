package query_test

import (
	"bytes"
	"testing"

	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/query"
)

const shop = `
-- Till.java --
import java.util.ArrayList;
import java.util.List;
class Till {
    int total;
    @First @Second void open() {}
    int add(int a, int b) { int sum = a + b; int rest = a - b; return sum * rest + total; }
    void list() { Till next = new Till(); List<Till> all = new ArrayList<Till>(); }
    Object view() { return new Object() { public int cents = 1; }; }
}
-- TillMapper.java --
interface TillMapper { void close(String id); }
-- TillMapper.xml --
<mapper namespace="TillMapper">
  <update id="close">
    UPDATE till SET note = 'a b' -- why
    WHERE open = 1 <if test="id != null">AND id = #{id}</if>
  </update>
</mapper>
-- till.py --
@first
@second
def add(a):
    total = a + 1; return total

def show(a):
    text = str(a)
    return "{text}".format(**locals())
`

func TestStyleChangesNoSymbol(t *testing.T) {
	files := ingesttest.Files(shop)
	base := ingesttest.Link(t, files)
	for _, c := range []struct {
		file, old, now string
		changes        bool
	}{
		{"Till.java", "sum", "both", false},
		{"Till.java", "return sum * rest", "return rest * rest", true},
		{"Till.java", "sum", "total", true}, // it hides the field
		{"Till.java", "Till next", "var next", false},
		{"Till.java", "List<Till> all", "var all", true}, // another overload may take it
		{"Till.java", "cents", "euros", true},
		{"Till.java", "@First @Second", "@Second @First", false},
		{"Till.java", "java.util.List", "java.util.*", false},
		{"Till.java", "java.util.List", "io.vavr.collection.*", true},
		{"TillMapper.xml", "  <update", "<!-- Closes. -->\n<update", false},
		{"TillMapper.xml", "till SET", "till\n  SET", false},
		{"TillMapper.xml", "'a b'", "'a  b'", true},
		{"TillMapper.xml", "why\n", "why ", true},
		{"TillMapper.xml", "id != null", "id == null", true},
		{"till.py", "total", "result", false},
		{"till.py", "text =", "words =", true},
		{"till.py", "@first\n@second", "@second\n@first", true},
	} {
		edits := []source.Edit{{OldPath: c.file, NewPath: c.file, Old: files[c.file], New: bytes.ReplaceAll(files[c.file], []byte(c.old), []byte(c.now))}}
		after, err := ingest.Index{}.Overlay(t.Context(), base, edits)
		if err != nil || !bytes.Contains(files[c.file], []byte(c.old)) {
			t.Fatal(c, err)
		}
		if changed := query.ChangedSymbols(base.Program(), after.Program(), edits, after.Relinked); len(changed) > 0 != c.changes {
			t.Errorf("%q to %q changes %v", c.old, c.now, changed)
		}
	}
}
