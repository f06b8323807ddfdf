package workspace

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"bizguard/ingest/source"
)

// openRegular opens a file that was listed as a regular one, unless it has become something else.
func openRegular(path string) (*os.File, int64, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|noFollow, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is no longer a regular file")
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// readFile returns a file's content, or nil if it is over limit.
func readFile(path string, limit int) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > int64(limit) {
		return nil, nil
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}

// hashFile returns a file's blob id and, for text with CRLF, its id with LF.
func hashFile(path string) (hash, lfHash string, err error) {
	content, err := readFile(path, MaxFileSize)
	if err != nil {
		return "", "", err
	}
	if content == nil {
		hash, err = hashLargeFile(path)
		return hash, "", err
	}
	if bytes.Contains(content, crlf) && isText(content) {
		lfHash = source.Hash(bytes.ReplaceAll(content, crlf, lf))
	}
	return source.Hash(content), lfHash, nil
}

func hashLargeFile(path string) (string, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}
