package liquibase

import (
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// directive splits a comment line such as "--changeset ann:1" into its first word, in lower case, and the rest.
func directive(line string) (name, rest string) {
	comment, found := strings.CutPrefix(strings.TrimSpace(line), "--")
	if !found {
		return "", ""
	}
	comment = strings.TrimSpace(comment)
	end := strings.IndexAny(comment+" ", " \t:")
	return strings.ToLower(comment[:end]), strings.TrimSpace(comment[end:])
}

func (r *reading) formattedSQL(text string) {
	var set Entry
	var body strings.Builder
	digest, number := xxhash.New(), 0
	finish := func() {
		if set.ID != "" {
			set.Operations, set.Checksum = r.script(body.String(), set.Line), strconv.FormatUint(digest.Sum64(), 16)
			r.Entries = append(r.Entries, set)
		}
		body.Reset()
		digest.Reset()
	}
	for line := range strings.Lines(text) {
		number++
		switch name, rest := directive(line); {
		case name == "changeset" && strings.Contains(rest, ":"):
			finish()
			options := strings.ToLower(rest)
			set = Entry{ID: strings.Fields(strings.ReplaceAll(rest, ": ", ":"))[0], Line: number,
				Editable: strings.Contains(options, "runonchange:true") || strings.Contains(options, "runalways:true")}
		case name == "validchecksum":
			set.Editable = true
		case name == "":
			for field := range strings.FieldsSeq(line) {
				_, _ = digest.WriteString(field)
			}
		}
		body.WriteString(line)
	}
	finish()
}
