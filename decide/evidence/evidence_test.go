package evidence

import (
	"io"
	"testing"
	"time"

	"bizguard/ingest/source"
	"bizguard/query"
)

func TestReportsAreMatchedByName(t *testing.T) {
	cases, err := ReadJUnit("report", []byte("\uFEFF"+`<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite>
		<testcase classname="a.PayTest$Inner" name="pays(int)[1]"/><testcase classname="a.RefundTest" name="no"><error type="E"/></testcase>
		<testcase classname="a.OffTest" name="x"><skipped/></testcase><testcase classname="svc.tests.test_pay" name="test_one[2]"/></testsuite></testsuites>`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Outcome{"a.PayTest": Passed, "PayTest": Passed, "a.Pay": NotRun, "b.PayTest": NotRun, "a.RefundTest#no": Failed,
		"a.RefundTest#yes": NotRun, "a.OffTest": Skipped, "tests/test_pay.py": Passed, "tests/test_pay.py::test_one": Passed, "tests/test_pay.py::test_two": NotRun} {
		if got := Judge([]query.Test{{Name: name}}, cases)[0].Outcome; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	for _, bad := range []string{"", "<project/>", `<testsuite><testcase name="cut"/>`} {
		if _, err := ReadJUnit("report", []byte(bad)); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

func TestWhatDidNotRunIsNoEvidence(t *testing.T) {
	tree := source.Memory(map[string][]byte{"TEST-a.xml": []byte(`<testsuite><testcase classname="a.T" name="x"/></testsuite>`)})
	for _, command := range [][]string{{"cp", "TEST-a.xml", "TEST-b.xml"}, {"sleep", "60"}, {"sh", "-c", "sed s/x/y/ TEST-a.xml > TEST-b.xml; exit 1"}, nil} {
		run, err := Runner{Limit: 500 * time.Millisecond, Log: io.Discard}.Run(t.Context(), tree, []query.Test{{Name: "a.T", Dir: ".", Command: command}})
		if err != nil || run.Results[0].Outcome != NotRun || run.Results[0].Detail == "" {
			t.Errorf("%q: %+v, %v", command, run, err)
		}
	}
}
