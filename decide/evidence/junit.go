package evidence

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"bizguard/guard/secrets"
	"bizguard/ingest/source"
	"bizguard/internal/clip"
	"bizguard/internal/problem"
	"bizguard/query"
)

// Case is one test method's run, as a report tells it.
type Case struct {
	Class   string  `json:"class"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

// ReadJUnit returns the cases of a report in the XML that Surefire, Gradle and pytest write.
func ReadJUnit(file string, content []byte) (cases []Case, err error) {
	decoder, suite := xml.NewDecoder(bytes.NewReader(source.Text(content))), false
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		start, _ := token.(xml.StartElement)
		if suite = suite || strings.HasPrefix(start.Name.Local, "testsuite"); suite && start.Name.Local == "testcase" {
			var c junitCase
			err = decoder.DecodeElement(&c, &start)
			cases = append(cases, c.read())
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, problem.Problem{Code: "INVALID_REPORT", File: file, Message: "it is not a whole JUnit report: " + err.Error()}
	} else if !suite {
		return nil, problem.Problem{Code: "INVALID_REPORT", File: file, Message: "it is not a JUnit report: it has no testsuite"}
	}
	return cases, nil
}

func (c junitCase) read() Case {
	if fault := cmp.Or(c.Failure, c.Error); fault != nil {
		return Case{c.Class, c.Name, Failed, brief(cmp.Or(fault.Message, fault.Type))}
	} else if c.Skipped != nil {
		return Case{c.Class, c.Name, Skipped, ""}
	}
	return Case{c.Class, c.Name, Passed, ""}
}

// brief makes a test's output fit to show: one short line, without credentials.
func brief(text string) string {
	return clip.Bytes(strings.Join(strings.Fields(secrets.Mask(text)), " "), 240, "…")
}

// belongsTo compares dotted names, so that nested classes and parameterised runs count for what holds them.
func (c Case) belongsTo(t query.Test) bool {
	method, _, _ := strings.Cut(strings.ReplaceAll(c.Name, "[", "("), "(")
	have := "." + strings.ReplaceAll(c.Class, "$", ".") + "." + method + "."
	want := "." + strings.NewReplacer(".py::", ".", "::", ".", "/", ".", "#", ".", "$", ".").Replace(strings.TrimSuffix(t.Name, ".py")) + "."
	// A bare class may be in any package, and pytest's root may lie above the test's folder.
	if class, _, _ := strings.Cut(t.Name, "#"); !strings.Contains(class, ".") || strings.Contains(class, ".py") {
		return strings.Contains(have, want)
	}
	return strings.HasPrefix(have, want)
}

// Judge returns what some cases show of each test. It passed if some of its cases did and none failed.
func Judge(tests []query.Test, cases []Case) []Result {
	results := make([]Result, len(tests))
	for i, t := range tests {
		own := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !c.belongsTo(t) })
		r, skipped := Result{Test: t.Name, Dir: t.Dir, Outcome: NotRun, Cases: len(own)}, 0
		for _, c := range own {
			switch {
			case r.Outcome == Failed:
			case c.Outcome == Failed:
				r.Outcome, r.Detail = Failed, brief(strings.TrimSuffix(c.Name+": "+c.Detail, ": "))
			case c.Outcome == Passed:
				r.Outcome = Passed
			default:
				skipped++
			}
		}
		if skipped > 0 && r.Outcome == Passed {
			r.Detail = fmt.Sprint(skipped, " skipped")
		} else if skipped > 0 && r.Outcome == NotRun {
			r.Outcome = Skipped
		}
		results[i] = r
	}
	return results
}
