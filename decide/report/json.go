package report

import (
	"encoding/json"
	"io"
)

// JSON writes a value for the command line and the API alike, so that a decision has the same bytes from both.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
