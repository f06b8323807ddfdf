package config

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"bizguard/ingest/facts"
	"bizguard/internal/problem"
)

// NacosReader makes a *File of the settings in a dump of the database of Nacos, a config server.
var NacosReader = facts.Reader{
	Format: Reader.Format,
	Wants:  IsDump,
	Claims: func(_ string, text []byte) bool {
		return bytes.Contains(text, []byte("config_info")) && nacosRow().Match(text)
	},
	Read: func(_ string, text []byte) (any, []problem.Problem) { return readNacos(text) },
}

// IsDump says whether a file of settings holds several, each under the Source of its entries.
func IsDump(file string) bool { return strings.HasSuffix(file, ".sql") }

// nacosRow matches the id, name, group and content with which a row of config_info starts.
var nacosRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\(\s*\d+\s*,\s*'([\w.-]+\.(?:ya?ml|properties))'\s*,\s*'[^']*'\s*,\s*'((?:\\.|''|[^'\\])*)'`)
})

func readNacos(text []byte) (*File, []problem.Problem) {
	all, line, counted := &File{}, 1, 0
	var problems []problem.Problem
	unquote := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\\`, `\`, `\'`, `'`, `\"`, `"`, `''`, `'`)
	for _, at := range nacosRow().FindAllSubmatchIndex(text, -1) {
		line, counted = line+bytes.Count(text[counted:at[0]], []byte("\n")), at[0]
		name := string(text[at[2]:at[3]])
		file, faults := Read(name, []byte(unquote.Replace(string(text[at[4]:at[5]]))))
		for _, entry := range file.Entries {
			entry.Source, entry.Line = name, line
			all.Entries = append(all.Entries, entry)
		}
		for _, fault := range faults {
			fault.File, fault.Line, fault.Message = "", line, name+": "+fault.Message
			problems = append(problems, fault)
		}
	}
	return all, problems
}
