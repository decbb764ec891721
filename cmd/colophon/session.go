package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/sys/terminal"
	"github.com/colophon/colophon/internal/text/ingest"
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
	width    int  // of that terminal, or 0

	commands []*command
	command  *command
	flags    *flag.FlagSet
	progress progress
	scanned  scan.Progress  // ctx has it
	notices  ingest.Notices // kept until it is known that they hold

	// These are set by openFlags.
	options   columnar.Options
	remote    remote.Options
	keysPath  string
	showStats bool

	keysHint string // ends the error for text beside --keys

	// These are set by readFlags.
	schemaPath string
	declared   column.Schema // what it holds, since a pipe can be read only once
	from       string
	text       ingest.Options

	// A command sets these before it opens a table, if it can.
	need       query.Need
	partitions *filter.Condition // rules out partitions

	textSizes map[*ingest.Input]int64 // of all the text among the operands; -1 for a stream
	textRead  atomic.Int64            // bytes, in this pass
	readStdin bool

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
	w      io.Writer
	before func() // is called before each write
	err    error
}

func (o *output) Write(p []byte) (n int, err error) {
	o.before()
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

// widthOf returns the cells in a line of stream if it is a terminal that tells, and otherwise 0.
func widthOf(stream any) int {
	if !isTerminal(stream) {
		return 0
	}
	return terminal.Width(stream.(*os.File))
}

// isFile reports whether stream is a regular file or the null device, which no program shows.
func isFile(stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeCharDevice != 0 && !isTerminal(f))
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
