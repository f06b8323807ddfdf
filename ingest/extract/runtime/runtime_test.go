package runtime_test

import (
	_ "embed"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

//go:embed testdata/traces.txtar
var traces string

func TestTracesAddCallsAndSettleURLs(t *testing.T) {
	var got []string
	for _, e := range ingesttest.Want(t, traces, graphdb.Requests).Graph().EdgesOfType(graphdb.Observed) {
		got = append(got, fmt.Sprint(e.From, " ", e.To, " ", e.Line))
	}
	if diff := cmp.Diff([]string{"service://a http://b/GET/items/{} 1", "service://a http://b/POST/orders 3"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestJobs(t *testing.T) {
	s := ingesttest.Link(t, ingesttest.Files(`
-- a/pom.xml --
<project><artifactId>a</artifactId></project>
-- a/src/main/resources/application.properties --
sweep=0 0 * * * *
-- a/src/main/java/App.java --
import org.quartz.*;
@SpringBootApplication class App {
  public static void main(String[] a) {}
  @Scheduled(cron = "${sweep}") void sweep() {}
  @XxlJob("settle") void execute() {}
}
class Report implements Job { public void execute(JobExecutionContext c) {} void execute() {} }
class Command { void execute(Object o) {} }
`))
	got := map[string]string{}
	for _, n := range s.Graph().NodesOfType(graphdb.Job) {
		got[n.ID] = n.Detail
	}
	want := map[string]string{"job://a/App#sweep": "cron 0 0 * * * *", "job://a/App#execute": "XXL-Job settle", "job://a/Report#execute": "Quartz"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
