package shell

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bizguard/guard/internal/paths"
)

func tapeArchive(c *call) {
	args := c.args()
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // the old form, as in `tar xfz a.tgz`
		letters := args[0]
		if strings.Contains(letters, "f") {
			letters = strings.ReplaceAll(letters, "f", "") + "f"
		}
		args = append([]string{"-" + letters}, args[1:]...)
	}
	f := parseFlags(args, "-f -C -T -X -I --file --directory --exclude --strip-components --files-from")
	archive, dir := cmp.Or(f.value("-f", "--file"), "-"), cmp.Or(f.value("-C", "--directory"), ".")
	switch {
	case f.has("-c", "--create"):
		members := make([]string, len(f.operands))
		for i, operand := range f.operands {
			if members[i] = paths.Join(dir, operand); f.has("--remove-files") {
				c.remove(members[i], true)
			}
		}
		c.pack(archive, members)
	case f.has("-x", "--extract", "--get") && !f.has("-k", "--keep-old-files", "--skip-old-files", "-O", "--to-stdout"):
		strip, _ := strconv.Atoi(f.value("--strip-components"))
		c.unpack(dir, strip, func() ([]string, error) { return tarMembers(c.abs(archive)) })
	default:
		c.io.out.add(stream{})
	}
}

func zipFiles(c *call) {
	f := parseFlags(c.args(), "-x -i -P")
	members := from(f.operands, 1)
	for i := 0; f.has("-m", "--move") && i < len(members); i++ {
		c.remove(members[i], true)
	}
	if archive := f.operand(0); archive == "-" {
		c.pack(archive, members)
	} else {
		c.wrote(archive, c.packed(members), false) // zip adds to an archive that exists
	}
}

func (c *call) pack(archive string, members []string) {
	if archive == "-" {
		c.io.out.add(c.packed(members))
		return
	}
	c.open(archive, false)
	c.wrote(archive, c.packed(members), false)
}

// packed stands for an archive by the text of its files, so that a secret in it is seen if it is sent.
func (c *call) packed(members []string) stream {
	return stream{read: func() string {
		var all strings.Builder
		all.WriteString(unknown)
		for _, member := range members {
			_ = filepath.WalkDir(c.abs(member), func(path string, entry fs.DirEntry, err error) error {
				if c.visits++; all.Len() > maxReadBytes || c.visits > maxVisits {
					return fs.SkipAll
				}
				if err == nil && entry.Name() == ".git" && entry.IsDir() {
					return fs.SkipDir
				}
				if err == nil && entry.Type().IsRegular() {
					all.WriteString("\n" + readFile(path))
				}
				return nil
			})
		}
		return all.String()
	}}
}

func unzip(c *call) {
	f := parseFlags(c.args(), "-d -x -P")
	if !f.has("-o") { // without it, unzip asks before it replaces a file
		c.io.out.add(stream{})
		return
	}
	c.unpack(cmp.Or(f.value("-d"), "."), 0, func() ([]string, error) {
		if info, err := os.Stat(c.abs(f.operand(0))); err != nil || !info.Mode().IsRegular() || f.has("-j") {
			return nil, fs.ErrInvalid
		}
		archive, err := zip.OpenReader(c.abs(f.operand(0)))
		if err != nil {
			return nil, err
		}
		defer archive.Close()
		var names []string
		for _, file := range archive.File {
			names = append(names, file.Name)
		}
		return names, nil
	})
}

func (c *call) unpack(dir string, strip int, members func() ([]string, error)) {
	if known(c.abs(dir)) && !paths.IsDir(c.abs(dir)) {
		return
	}
	names, err := members()
	if err != nil || !known(c.abs(dir)) {
		c.edit(dir + "/" + unknown)
		return
	}
	for _, name := range names {
		path := dir + "/" + strings.Join(from(strings.Split(name, "/"), max(0, strip)), "/")
		if paths.Exists(c.abs(path)) && !paths.IsDir(c.abs(path)) {
			c.touch(Effect{Kind: Overwrite}, path, false)
		}
	}
}

func tarMembers(path string) ([]string, error) {
	const maxUnpacked = 256 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var data io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if data, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	limited := &io.LimitedReader{R: data, N: maxUnpacked}
	var names []string
	for archive := tar.NewReader(limited); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && limited.N > 0 {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		names = append(names, header.Name)
	}
}

// compress loses nothing, unless it is forced to replace the file that it writes.
func compress(c *call) {
	f := parseFlags(c.args(), "-S -o -T")
	if len(f.operands) == 0 || f.has("-c", "--stdout") {
		source := c.file(cmp.Or(f.operand(0), "-"))
		c.print(func() string { return unknown + source.String() })
		return
	}
	suffix := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}[c.name]
	for i := 0; f.has("-f", "--force") && i < len(f.operands); i++ {
		if operand := f.operands[i]; suffix == "" || f.has("-d", "--decompress") {
			c.open(strings.TrimSuffix(operand, filepath.Ext(operand)), false)
		} else {
			c.open(operand+suffix, false)
		}
	}
}
