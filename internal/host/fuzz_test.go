package host

import (
	"strings"
	"testing"
)

func FuzzEvent(f *testing.F) {
	for _, h := range All() {
		for _, tool := range h.tools {
			f.Add(`{"cwd":"/w","tool_name":"` + tool + `","tool_input":{"command":"*** Begin Patch\n*** Add File: a\n+x\n*** End Patch",` +
				`"file_path":"a","content":"x","old_string":"a","new_string":"b","edits":[{"old_string":"a","new_string":"b","replace_all":true}]}}`)
		}
	}
	f.Add(`{"hook_event_name":"Stop","loop_count":1,"workspace_roots":["/w"],"cursor_version":"1"}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, h := range All() {
			e, err := h.Read(strings.NewReader(text), "/w")
			if err != nil && !strings.Contains(err.Error(), "nothing was checked") {
				t.Errorf("%s: the error does not say what follows from it: %v", h.Name, err)
			}
			for _, w := range e.Writes {
				_, _ = w.Apply("a\r\nb\n") // an edit may fail to fit, but not panic
			}
		}
	})
}
