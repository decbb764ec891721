// Command colophon reads, queries, inspects and writes Apache Parquet and Apache
// CarbonData files. Run "colophon --help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/sys/version"
	"github.com/colophon/colophon/internal/text"
)

// commands are in the order that the help lists them.
var commands = []*command{
	schemaCommand,
	metaCommand,
	pagesCommand,
	catCommand,
	headCommand,
	tailCommand,
	countCommand,
	aggCommand,
	statsCommand,
	diffCommand,
	convertCommand,
	verifyCommand,
	thriftCommand,
	completionCommand,
}

// A command is one verb of the program.
type command struct {
	name     string
	operands string // as the usage line shows them
	summary  string // one line, in lower case
	details  string // for its --help; may be empty
	examples []string
	// writesData says that its output is not for people, so that progress shows beside a pipe.
	writesData bool

	// setup declares the flags, and returns what to run once they are parsed.
	setup func(s *session, flags *flag.FlagSet) func(args []string) error
}

// Exit statuses.
const (
	exitFailed      = 1 // bad data or I/O, or tables that differ
	exitUsage       = 2
	exitInterrupted = 130
)

const (
	// gracePeriod is how long a command has to clean up after a signal. A write to a pipe
	// that nobody reads cannot be cancelled, nor can the compressing of a page.
	gracePeriod = 600 * time.Millisecond
	// discardPeriod is how long the removal of its temporary files may take after that. A
	// folder may have tens of thousands.
	discardPeriod = 10 * time.Second
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second Ctrl-C ends the process at once
		time.Sleep(gracePeriod)
		exit := func() { os.Exit(exitInterrupted) }
		time.AfterFunc(discardPeriod, exit)
		publish.DiscardAll()
		exit()
	})
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	out := &output{w: stdout}
	s := &session{stdin: stdin, stdout: out, stderr: stderr, terminal: isTerminal(stdout), stores: newStores()}
	s.ctx = scan.WithProgress(fetch.WithTotal(ctx, &s.traffic), &s.scanned)
	s.commands = commands
	s.width = widthOf(stdout)
	if isTerminal(stderr) {
		s.progress.w = stderr
		s.progress.width = widthOf(stderr)
	}
	toFile := isFile(stdout)
	out.before = func() {
		// A pipe may lead to a pager on the same terminal.
		if s.terminal || !toFile && s.command != nil && !s.command.writesData {
			s.progress.end()
		}
	}
	help, err := s.dispatch(args)
	s.progress.end()
	s.close()
	if err == nil {
		err = out.err
	}
	switch {
	case errors.Is(err, errDiffer): // even if the pipe is closed
		return exitFailed
	case err == nil, isClosedPipe(out.err):
		return 0
	case ctx.Err() != nil:
		s.notice("interrupted")
		return exitInterrupted
	}
	s.notice(withoutQueries(err.Error(), args))
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", help)
		return exitUsage
	}
	return exitFailed
}

// dispatch runs the command that args name. It also returns the words whose
// --help explains a mistake in them.
func (s *session) dispatch(args []string) (help string, err error) {
	const program = "colophon"
	if len(args) == 0 {
		printOverview(s.stderr)
		return program, usagef("name a command")
	}
	name, args := args[0], args[1:]
	switch name {
	case "-version", "--version", "version":
		fmt.Fprintln(s.stdout, program, version.String())
		return program, nil
	case "-h", "-help", "--help", "help":
		if len(args) == 0 {
			printOverview(s.stdout)
			return program, nil
		}
		name, args = args[0], []string{"--help"}
	}
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
		if c.name == name {
			return program + " " + name, s.execute(c, args)
		}
	}
	return program, usagef("unknown command %q: the commands are %s", name, strings.Join(names, ", "))
}

func (s *session) execute(c *command, args []string) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	do := c.setup(s, flags)
	operands, err := parseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		printHelp(s.stdout, c, flags)
		return nil
	case err != nil:
		return usageError{strings.NewReplacer("defined: -", "defined: --", "flag -", "flag --", "argument: -", "argument: --").Replace(err.Error())}
	}
	if s.options.AllowPlain && s.keysPath == "" {
		return usagef("--allow-plain needs --keys")
	}
	s.command, s.flags = c, flags
	s.options.Keys, err = readKeys("--keys", s.keysPath)
	if err != nil {
		return err
	}
	if err := do(operands); err != nil || !s.showStats {
		return err
	}
	s.progress.end()
	return s.printStats()
}

// A usageError is a mistake on the command line.
type usageError struct{ message string }

func (e usageError) Error() string { return e.message }

func usagef(format string, args ...any) error { return usageError{fmt.Sprintf(format, args...)} }

// notice tells the user something on standard error. Only line breaks in the
// message act on a terminal.
func (s *session) notice(message string) {
	defer s.progress.pause()()
	prefix := "colophon: "
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(s.stderr, prefix+text.Printable(line))
		prefix = "  "
	}
}
