package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/engine/fetch"
)

// A session is what one run of a command has to work with.
type session struct {
	ctx   context.Context
	stdin io.Reader
	// A failed write to stdout is reported when the command returns, so a command
	// need check its writes only to stop early.
	stdout   io.Writer
	stderr   io.Writer
	terminal bool // stdout is one

	// These are set by openFlags.
	options   columnar.Options
	remote    remote.Options
	keysPath  string
	showStats bool

	schemaPath string // from --schema

	stats   columnar.Stats // of the rows that the command reads
	traffic fetch.Counters // of its reads and requests; ctx has it
	stores  stores
	cleanup []func() error
}

// openFlags declares the flags of every command that opens a table.
func (s *session) openFlags(flags *flag.FlagSet) {
	s.options.Stats = &s.stats
	sizeFlag(flags, &s.options.MemoryLimit, "memory-limit", "the most memory to hold, as a `size` such as 512M (default: 1G, and more to read large files)")
	countFlag(flags, &s.options.Concurrency, "threads", 1, "work on at most `n` threads (default: one for each CPU)")
	fileFlag(flags, &s.keysPath, "keys", "open encrypted Parquet with the keys in `file`, which has lines of kind, column and hex digits, separated by tabs. The kinds are footer_key, column_key and aad_prefix")
	flags.BoolVar(&s.options.AllowPlain, "allow-plain", false, "with --keys, also read files that are not encrypted")
	flags.BoolVar(&s.options.SkipChecksums, "skip-checksums", false, "read data whose checksums do not match")
	flags.BoolVar(&s.remote.Anonymous, "anonymous", false, "send an object store no credentials, whatever the environment has")
	flags.BoolVar(&s.showStats, "stats", false, "end standard error with a JSON line that counts reads or requests, bytes and rows")
}

// threads returns what --threads allows. More than one for each CPU gains nothing.
func (s *session) threads() int {
	return min(cmp.Or(s.options.Concurrency, math.MaxInt), runtime.GOMAXPROCS(0))
}

// schemaFlag declares --schema for a command that reads one table.
func (s *session) schemaFlag(flags *flag.FlagSet) {
	fileFlag(flags, &s.schemaPath, "schema", "read the table as the schema in `file`, as the schema command prints it, partition keys included")
}

// declaredSchema returns that of --schema, which has no fields if the flag is absent.
func (s *session) declaredSchema() (schema column.Schema, err error) {
	if s.schemaPath == "" {
		return schema, nil
	}
	text, err := readSmallFile(s.schemaPath)
	if err == nil {
		schema, err = columnar.ParseSchema(text)
	}
	if err != nil {
		return schema, fmt.Errorf("--schema: %w", err)
	}
	return schema, nil
}

// open opens a PATH operand. The table is closed when the command returns.
func (s *session) open(path string) (t *columnar.Table, err error) {
	s.options.Schema, err = s.declaredSchema()
	if err != nil {
		return nil, err
	}
	if isStoreURL(path) {
		return s.openStore(path)
	}
	if !isURL(path) && !isStream(path) {
		return s.openPaths(path)
	}
	src, err := s.source(path)
	if err != nil {
		return nil, err
	}
	return s.openSources(src)
}

func (s *session) openPaths(paths ...string) (*columnar.Table, error) {
	t, err := columnar.OpenAll(s.ctx, paths, &s.options)
	if errors.Is(err, columnar.ErrCorrupt) && hasTextName(paths[0]) {
		err = fmt.Errorf("%w\n'colophon convert' makes a table of text", err)
	}
	return s.keep(t, err)
}

func (s *session) openStore(url string) (*columnar.Table, error) {
	store, err := s.store(url)
	if err != nil {
		return nil, err
	}
	return s.keep(columnar.OpenFS(s.ctx, store, ".", &s.options))
}

func (s *session) openSources(src ...columnar.Source) (*columnar.Table, error) {
	return s.keep(columnar.OpenSources(s.ctx, &s.options, src...))
}

func (s *session) keep(t *columnar.Table, err error) (*columnar.Table, error) {
	if err == nil {
		s.cleanup = append(s.cleanup, t.Close)
	}
	return t, err
}

// printStats ends standard error with the line of --stats.
func (s *session) printStats() error {
	s.stats.Reads = s.traffic.Reads.Load()
	s.stats.BytesRead = s.traffic.Bytes.Load()
	return json.NewEncoder(s.stderr).Encode(struct {
		columnar.Stats
		Writes       int64 `json:"writes,omitempty"`
		BytesWritten int64 `json:"bytes_written,omitempty"`
	}{s.stats, s.traffic.Writes.Load(), s.traffic.BytesWritten.Load()})
}

// close releases what the command opened. All of it was only read.
func (s *session) close() {
	for _, release := range slices.Backward(s.cleanup) {
		_ = release()
	}
}

// An output is a writer that keeps its first error.
type output struct {
	w   io.Writer
	err error
}

func (o *output) Write(p []byte) (n int, err error) {
	if o.err == nil {
		n, o.err = o.w.Write(p)
	}
	return n, o.err
}

// Name is what errors call the output.
func (*output) Name() string { return "standard output" }

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // on Windows
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}

// isTerminal reports whether stream is a character device other than the null device.
func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}
