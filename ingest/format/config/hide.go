package config

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	settingLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\s#-]*["']?)([\w.\[\]-]+)(["']?\s*[:=]\s*)(.*)$`) })
	redaction   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`redacted-[0-9a-f]{6}`) })
)

// HideSecrets hides in the lines of a file of settings what Redact keeps out of the index, and leaves other files alone.
// It keeps no hash, from which a weak password could be guessed.
func HideSecrets(file string, lines []string) {
	if !slices.Contains([]string{".yml", ".yaml", ".properties", ".env"}, path.Ext(file)) {
		return
	}
	named := ""
	for i, line := range lines {
		parts := settingLine().FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		key, value := parts[2], parts[4]
		// A container's environment has the key on the line before.
		switch key {
		case "name":
			named = strings.Trim(value, `"' `)
		case "value":
			key = named
		}
		lines[i] = parts[1] + parts[2] + parts[3] + redaction().ReplaceAllString(Redact(key, value), "[hidden]")
	}
}
