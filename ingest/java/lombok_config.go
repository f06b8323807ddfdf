package java

import (
	"path"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/internal/problem"
)

// LombokConfig reads from lombok.config the type of @CustomLog's logger, which is its whole document.
var LombokConfig = facts.Reader{
	Format: "lombok",
	Wants:  func(file string) bool { return path.Base(file) == "lombok.config" },
	Read: func(_ string, text []byte) (any, []problem.Problem) {
		var logger string
		for line := range strings.Lines(string(text)) {
			// The form is [LoggerType] FactoryType.method(parameters); without the first, the factory is the logger.
			key, value, _ := strings.Cut(line, "=")
			value, _, _ = strings.Cut(value, "(")
			if words := strings.Fields(value); strings.TrimSpace(key) == "lombok.log.custom.declaration" && len(words) > 0 {
				if logger = words[0]; len(words) == 1 {
					logger = strings.TrimSuffix(logger, "."+facts.Simple(logger))
				}
			}
		}
		return &logger, nil
	},
}
