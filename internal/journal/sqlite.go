package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"bizguard/internal/home"
)

const (
	// sqliteFormat is kept in the file's user_version. Raising it takes a tested migration.
	sqliteFormat = 1
	lockPatience = time.Minute
)

const sqliteSchema = `
CREATE TABLE entries (
	seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
	actor TEXT NOT NULL, body TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL);
CREATE INDEX entries_by_kind ON entries (kind);
CREATE INDEX entries_by_subject ON entries (subject);
CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB);`

// WorkspacePath returns the journal file of a workspace, given its absolute root with links resolved.
func WorkspacePath(root string) (string, error) {
	state, err := home.State()
	return filepath.Join(state, "workspaces", home.Slug(root), "journal.db"), err
}

// OpenWorkspace opens the local journal of the workspace at root, creating it if need be.
func OpenWorkspace(root string) (*Journal, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	// A workspace that was deleted still has its journal.
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	path, err := WorkspacePath(root)
	if err != nil {
		return nil, err
	}
	return Open(path)
}

// Open opens the journal in the SQLite file at path, creating it if need be.
func Open(path string) (*Journal, error) {
	backend, err := OpenSQLite(path)
	if err != nil {
		return nil, err
	}
	return New(backend), nil
}

// sqliteBackend uses a rollback journal, not WAL: most processes write once and exit, and
// would pay for a checkpoint each time.
type sqliteBackend struct {
	path string
	mu   sync.Mutex
	conn *sqlite3.Conn
}

// OpenSQLite returns the back end in the SQLite file at path, which only its owner can read.
func OpenSQLite(path string) (Backend, error) {
	b := &sqliteBackend{path: path}
	if err := b.open(); err != nil {
		_ = b.conn.Close()
		return nil, fmt.Errorf("journal %s: %w", path, err)
	}
	return b, nil
}

func (b *sqliteBackend) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(b.path), 0o700); err != nil {
		return err
	}
	if file, err := os.OpenFile(b.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	if b.conn, err = sqlite3.OpenFlags(b.path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE); err != nil {
		return err
	}
	if err := b.conn.BusyTimeout(lockPatience); err != nil {
		return err
	}
	if err := b.conn.Exec(`PRAGMA synchronous = EXTRA`); err != nil {
		return err
	}
	if ready, err := b.hasSchema(); ready || err != nil {
		return err
	}
	return b.transact(func() error {
		if ready, err := b.hasSchema(); ready || err != nil {
			return err
		}
		return b.conn.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", sqliteSchema, sqliteFormat))
	})
}

func (b *sqliteBackend) hasSchema() (ready bool, err error) {
	err = b.query(`PRAGMA user_version`, nil, func(row *sqlite3.Stmt) error {
		format := row.ColumnInt(0)
		if format > sqliteFormat {
			return fmt.Errorf("it has format %d, and this BizGuard reads up to %d: upgrade BizGuard", format, sqliteFormat)
		}
		ready = format > 0
		return nil
	})
	return ready, err
}

// use runs work as the connection's only user.
func (b *sqliteBackend) use(ctx context.Context, work func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.conn == nil {
		return fmt.Errorf("journal %s: %w", b.path, os.ErrClosed)
	}
	defer b.conn.SetInterrupt(b.conn.SetInterrupt(ctx))
	if err := work(); err != nil {
		return fmt.Errorf("journal %s: %w", b.path, errors.Join(ctx.Err(), err))
	}
	return nil
}

// transact takes the write lock first, because SQLite will not wait to upgrade a read lock.
func (b *sqliteBackend) transact(work func() error) (err error) {
	tx, err := b.conn.BeginImmediate()
	if err != nil {
		return err
	}
	if err = work(); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		_ = tx.Rollback()
	}
	return err
}

func (b *sqliteBackend) query(sql string, args []any, each func(*sqlite3.Stmt) error) error {
	stmt, _, err := b.conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for i, arg := range args {
		switch arg := arg.(type) {
		case int64:
			err = stmt.BindInt64(i+1, arg)
		case string:
			err = stmt.BindText(i+1, arg)
		case []byte:
			err = stmt.BindBlob(i+1, arg)
		}
		if err != nil {
			return err
		}
	}
	for stmt.Step() {
		if err := each(stmt); err != nil {
			return err
		}
	}
	return stmt.Err()
}

func (b *sqliteBackend) head() (head Head, err error) {
	err = b.query(`SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1`, nil, func(row *sqlite3.Stmt) error {
		head = Head{row.ColumnInt64(0), row.ColumnText(1)}
		return nil
	})
	return head, err
}

func (b *sqliteBackend) Head(ctx context.Context) (head Head, err error) {
	err = b.use(ctx, func() (err error) {
		head, err = b.head()
		return err
	})
	return head, err
}

func (b *sqliteBackend) Append(ctx context.Context, after Head, entries []Entry) error {
	return b.use(ctx, func() error {
		return b.transact(func() error {
			if head, err := b.head(); err != nil {
				return err
			} else if head != after {
				return ErrConflict
			}
			for _, e := range entries {
				row := []any{e.Seq, e.Time.UTC().Format(TimeFormat), e.Kind, e.Subject, e.Actor, string(e.Body), e.Prev, e.Hash}
				if err := b.query(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, row, nil); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func selectEntries(f Filter) (sql string, args []any) {
	sql, args = `SELECT seq, time, kind, subject, actor, body, prev, hash FROM entries WHERE seq > ?`, []any{f.After}
	if f.Before > 0 {
		sql, args = sql+` AND seq < ?`, append(args, f.Before)
	}
	kind := `kind`
	if f.Subject != "" {
		sql, args = sql+` AND subject = ?`, append(args, f.Subject)
		kind = `+kind` // keeps the planner on the subject's index, which is far more selective
	}
	if len(f.Kinds) > 0 {
		sql += ` AND ` + kind + ` IN (?` + strings.Repeat(`, ?`, len(f.Kinds)-1) + `)`
		for _, k := range f.Kinds {
			args = append(args, k)
		}
	}
	sql += ` ORDER BY seq`
	if f.NewestFirst {
		sql += ` DESC`
	}
	if f.Limit > 0 {
		sql, args = sql+` LIMIT ?`, append(args, int64(f.Limit))
	}
	return sql, args
}

func (b *sqliteBackend) Read(ctx context.Context, filter Filter) (entries []Entry, err error) {
	sql, args := selectEntries(filter)
	err = b.use(ctx, func() error {
		return b.query(sql, args, func(row *sqlite3.Stmt) error {
			seq := row.ColumnInt64(0)
			at, err := time.Parse(TimeFormat, row.ColumnText(1))
			if err != nil {
				return Broken{seq, "has no valid time"}
			}
			entries = append(entries, Entry{
				Seq: seq, Time: at, Kind: row.ColumnText(2), Subject: row.ColumnText(3), Actor: row.ColumnText(4),
				Body: row.ColumnBlob(5, nil), Prev: row.ColumnText(6), Hash: row.ColumnText(7),
			})
			return nil
		})
	})
	return entries, err
}

func (b *sqliteBackend) PutBlobs(ctx context.Context, blobs map[string][]byte) error {
	return b.use(ctx, func() error {
		return b.transact(func() error {
			for id, data := range blobs {
				if err := b.query(`INSERT OR IGNORE INTO blobs VALUES (?, ?)`, []any{id, data}, nil); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (b *sqliteBackend) GetBlobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return findBlobs(ctx, b, ids, "data", func(row *sqlite3.Stmt) []byte { return row.ColumnBlob(0, nil) })
}

func (b *sqliteBackend) HasBlobs(ctx context.Context, ids []string) (map[string]bool, error) {
	return findBlobs(ctx, b, ids, "1", func(*sqlite3.Stmt) bool { return true })
}

func (b *sqliteBackend) ListBlobs(ctx context.Context) (ids []string, err error) {
	err = b.use(ctx, func() error {
		return b.query(`SELECT id FROM blobs`, nil, func(row *sqlite3.Stmt) error {
			ids = append(ids, row.ColumnText(0))
			return nil
		})
	})
	return ids, err
}

func (b *sqliteBackend) DeleteBlobs(ctx context.Context, ids []string) error {
	return b.use(ctx, func() error {
		return b.transact(func() error {
			for _, id := range ids {
				if err := b.query(`DELETE FROM blobs WHERE id = ?`, []any{id}, nil); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func findBlobs[T any](ctx context.Context, b *sqliteBackend, ids []string, column string, read func(*sqlite3.Stmt) T) (map[string]T, error) {
	found := map[string]T{}
	return found, b.use(ctx, func() error {
		for _, id := range ids {
			if err := b.query(`SELECT `+column+` FROM blobs WHERE id = ?`, []any{id}, func(row *sqlite3.Stmt) error {
				found[id] = read(row)
				return nil
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *sqliteBackend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	conn := b.conn
	b.conn = nil
	return conn.Close()
}
