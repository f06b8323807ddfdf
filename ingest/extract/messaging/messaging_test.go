package messaging_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/extract/messaging"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/link"
)

// TestScenarios checks each archive's edges, and the payload of each line that says "/* carries TYPE */".
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := ingesttest.Want(t, string(archive), graphdb.Publishes, graphdb.Consumes).Program()
			ports := slices.Concat(p.AllPorts(link.Publishes, messaging.Message), p.AllPorts(link.Consumes, messaging.Message))
			for file, content := range ingesttest.Files(string(archive)) {
				for i, line := range strings.Split(string(content), "\n") {
					_, rest, found := strings.Cut(line, "/* carries ")
					want, _, _ := strings.Cut(rest, " */")
					var got []string
					for _, port := range ports {
						if port.File == file && port.Line == i+1 {
							got = append(got, port.Request.String()+port.Attributes[messaging.AvroFile])
						}
					}
					if found && !slices.Equal(slices.Compact(got), []string{want}) {
						t.Errorf("%s:%d carries %q, want %s", file, i+1, got, want)
					}
				}
			}
		})
	}
}

func TestNamed(t *testing.T) {
	for name, want := range map[string]bool{"pay": true, "pay:done": true, "done": false, "pa": false} {
		if messaging.Named("topic://rocketmq/pay:done", name) != want {
			t.Errorf("Named(%s) is not %t", name, want)
		}
	}
}

func TestAnUnknownListenerHearsOnlyItsOwnBroker(t *testing.T) {
	p := ingesttest.Link(t, ingesttest.Files(`
-- Bus.java --
class Bus {
  KafkaTemplate<String, String> kafka;
  void send() { kafka.send("orders", "1"); }
  @KafkaListener(topics = "${unset}") void kafka(String m) {}
  @SqsListener("${unset}") void queue(String m) {}
}`)).Program()
	var hears []bool
	for _, listener := range p.AllPorts(link.Consumes, messaging.Message) {
		hears = append(hears, messaging.MayHear(listener, p.AllPorts(link.Publishes, messaging.Message)[0]))
	}
	if !slices.Equal(hears, []bool{true, false}) {
		t.Errorf("hears = %v", hears)
	}
}
