package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"bizguard/decide/report"
	"bizguard/ingest"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// page colours text on a terminal only.
func page(w io.Writer) report.Page {
	return report.Page{Writer: w, Colour: isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// progressBar draws indexing that takes long, on a terminal, and wipes the bar when a step is done.
func progressBar(w io.Writer) ingest.Progress {
	if !isTerminal(w) {
		return nil
	}
	const width, patience, interval = 30, 400 * time.Millisecond, 80 * time.Millisecond
	var mutex sync.Mutex
	next, drawn := time.Now().Add(patience), false
	return func(step string, done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		switch {
		case done == total && drawn:
			fmt.Fprint(w, "\r\x1b[K")
			next, drawn = time.Now().Add(interval), false
		case done < total && time.Now().After(next):
			fmt.Fprintf(w, "\r\x1b[K%-8s [%-*s] %d/%d files", step, width, strings.Repeat("=", width*done/total), done, total)
			next, drawn = time.Now().Add(interval), true
		}
	}
}
