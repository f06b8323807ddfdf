package runtime

import (
	"cmp"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

func jobs(u *link.Unit) {
	if !u.File.IsProductionJava() {
		return
	}
	for _, m := range u.File.Members() {
		if m.Decl.Kind != facts.Method || m.Has(facts.Abstract|facts.Generated) {
			continue
		}
		schedule, ok := scheduleOf(m)
		if !ok {
			continue
		}
		for _, s := range u.File.Services() {
			id := "job://" + s.Name + "/" + m.Class.Name + "#" + m.Name
			detail := strings.ReplaceAll(u.Program.Expand(s, schedule), link.Hole, "{}")
			u.Node(graphdb.Node{ID: id, Type: graphdb.Job, Name: "job " + m.String(), Service: s.Name, Line: m.Line(), Detail: detail})
			u.Edge(graphdb.Edge{From: id, To: m.ID(), Type: graphdb.HandledBy, Line: m.Line()})
			u.Edge(graphdb.Edge{From: s.ID(), To: id, Type: graphdb.Contains, Line: m.Line()})
		}
	}
}

// scheduleOf says when a method is run, or by which scheduler where the source does not tell.
func scheduleOf(m *link.Member) (string, bool) {
	marks := m.Annotations()
	if several := marks.Find("Schedules").Nested("value"); several != nil {
		marks = several
	}
	if a := marks.Find("Scheduled", "jakarta.ejb.Schedule", "javax.ejb.Schedule"); a != nil {
		for _, name := range []string{"cron", "every", "fixedRate", "fixedRateString", "fixedDelay", "fixedDelayString"} {
			if value := a.Text(name); value != "" {
				return strings.TrimSuffix(name, "String") + " " + value, true
			}
		}
		return "", true
	}
	if a := marks.Find("XxlJob"); a != nil {
		return "XXL-Job " + cmp.Or(a.Text("value"), m.Name), true
	}
	if m.Name != "execute" && m.Name != "executeInternal" {
		return "", false
	}
	switch t := m.Class.Type(); {
	case t.Is("IJobHandler"):
		return "XXL-Job", true
	case t.Is("org.quartz.Job", "org.quartz.InterruptableJob", "org.quartz.StatefulJob", "QuartzJobBean"):
		return "Quartz", len(m.ParamTypes()) == 1 && m.ParamTypes()[0].Is("JobExecutionContext")
	}
	return "", false
}
