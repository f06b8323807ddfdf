package facts

import "bizguard/internal/problem"

// Reader turns one file of a format other than program source into a document.
type Reader struct {
	// Format names the documents that it makes, such as "openapi".
	Format string
	// Wants says by the path alone whether the file could be of this format. No other file is read.
	Wants func(path string) bool
	// Claims tells formats of one extension apart, cheaply; nil claims every wanted file.
	// The first reader that claims a file gets it.
	Claims func(path string, text []byte) bool
	// Read is a pure function of its arguments; text is UTF-8 with no byte-order mark. The document
	// is a pointer to a plain struct, cached as JSON. A fault costs as little of it as possible.
	Read func(path string, text []byte) (document any, problems []problem.Problem)
}
