package jackson_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"bizguard/ingest/ingesttest"
	"bizguard/ingest/jackson"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
)

func program(t *testing.T, source string) *link.Program {
	return ingesttest.Link(t, map[string][]byte{"src/main/java/Beans.java": []byte(source)}).Program()
}

func shapeOf(c *link.Class, side jackson.Side) *shape.Shape {
	m := jackson.For(c.Program(), nil, side)
	s, _ := m.Types.Resolve(m.Shape(c.Type()))
	return s
}

func names(s *shape.Shape) string {
	var all []string
	for _, f := range s.Fields {
		all = append(all, f.Name)
	}
	for _, v := range s.Values {
		all = append(all, v.Name)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// The expectations in the file are what Jackson 2's own introspection gives.
func TestProperties(t *testing.T) {
	source, err := os.ReadFile("testdata/Beans.java")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	for _, c := range program(t, string(source)).File("src/main/java/Beans.java").Classes {
		_, want, _ := strings.Cut(lines[c.Line()-1], "// ")
		if got := strings.TrimSpace(names(shapeOf(c, jackson.Writes)) + " / " + names(shapeOf(c, jackson.Reads))); got != want {
			t.Errorf("%s: got %q, want %q", c.Name, got, want)
		}
	}
}

func TestWritten(t *testing.T) {
	p := program(t, `import lombok.*;
		@Data class Lombok { private boolean isOn; private Boolean isBoxed; private String xRay; }
		class Flat { @JsonUnwrapped(prefix = "to_") public Lombok inner; }
		@Data class Loop { Loop next; java.util.List<Loop> all; }
		enum Renamed { @JsonProperty("a") A, B }
		@AllArgsConstructor enum Coded { ONE(1, "x"), TWO(2, "y"); final int rank; @JsonValue final String code; }`)
	for class, want := range map[string]string{"Lombok": "isBoxed on xray", "Flat": "to_isBoxed to_on to_xray", "Loop": "all next", "Renamed": "B a", "Coded": "x y"} {
		if got := names(shapeOf(p.Classes(class)[0], jackson.Writes)); got != want {
			t.Errorf("%s: got %q, want %q", class, got, want)
		}
	}
}
