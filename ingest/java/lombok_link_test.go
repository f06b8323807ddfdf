package java_test

import (
	"slices"
	"testing"

	"bizguard/ingest/ingesttest"
)

func TestCallsGoThroughDelegatesAndCustomLogs(t *testing.T) {
	program := ingesttest.Link(t, map[string][]byte{
		"lombok.config": []byte("# ours\nlombok.log.custom.declaration = a.Log a.Logs.of(TYPE)\n"),
		"a/Log.java":    []byte("package a; interface Log { void note(); }"),
		"a/Store.java":  []byte("package a; class Store { void save() {} }"),
		"a/Front.java":  []byte("package a; import lombok.experimental.Delegate; class Front { @Delegate Store store; }"),
		"a/User.java":   []byte("package a; @lombok.CustomLog class User { void run(Front f) { f.save(); log.note(); } }"),
	}).Program()
	body := program.Classes("User")[0].Named("run")[0].Body()
	var called []string
	for _, call := range body.Calls {
		if target := body.Target(call); target != nil {
			called = append(called, target.String())
		}
	}
	if !slices.Equal(called, []string{"Store.save", "Log.note"}) {
		t.Errorf("got %v", called)
	}
}
