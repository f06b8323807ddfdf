package workspace

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// A blobStream reads objects, in the order asked, from one git cat-file.
type blobStream struct {
	repo      *Repository
	out       *bufio.Reader
	complaint bytes.Buffer
	stop      func()
}

func (r *Repository) streamBlobs(hashes []string) (*blobStream, error) {
	s := &blobStream{repo: r}
	cmd := r.command("cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(hashes, "\n")+"\n"), &s.complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, r.failure("cat-file", err, "")
	}
	s.out = bufio.NewReaderSize(out, 64<<10)
	s.stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return s, nil
}

// next returns the next blob, which is that of path. It is nil if absent or over limit.
func (s *blobStream) next(path string, limit int) ([]byte, error) {
	header, _ := s.out.ReadString('\n')
	if strings.HasSuffix(header, " missing\n") {
		return nil, nil
	}
	_, length, found := strings.Cut(strings.TrimSpace(header), " blob ")
	size, err := strconv.Atoi(length)
	if !found || err != nil {
		return nil, s.broken(path)
	}
	var content []byte
	if size <= limit {
		content = make([]byte, size)
		_, err = io.ReadFull(s.out, content)
	}
	if err == nil {
		_, err = s.out.Discard(size - len(content) + 1)
	}
	if err != nil {
		return nil, s.broken(path)
	}
	return content, nil
}

func (s *blobStream) broken(path string) error {
	s.stop()
	return absent(path, s.complaint.String())
}

func absent(path, complaint string) error {
	message := "git does not have this file's content"
	if complaint = strings.TrimSpace(complaint); complaint != "" {
		message += " (" + complaint + ")"
	}
	return problem.Problem{
		Code: source.CodeAbsent, File: path, Message: message,
		Remedy: "In a partial clone, fetch it: `git fetch --refetch --no-filter`. Otherwise run `git fsck`.",
	}
}
