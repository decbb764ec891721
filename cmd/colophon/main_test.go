package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
)

// asProgram, in the environment, makes the test binary be the command.
const asProgram = "COLOPHON_TEST_MAIN"

var testdata, _ = filepath.Abs("../../testdata")

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// process returns the command as a process of its own.
func process(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must.Succeed(t, err)
	if errors.Is(exec.Command(self, "-test.list=^$").Run(), syscall.ENOEXEC) {
		t.Skip("an emulated process cannot start itself")
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// A shell runs commands in a temporary folder that has the sample files.
type shell struct {
	*testing.T
	stdin string
}

func newShell(t *testing.T) shell {
	t.Chdir(t.TempDir())
	sh := shell{T: t}
	for _, name := range []string{"trips.csv", "trips.parquet"} {
		sh.save(name, sh.load(filepath.Join(testdata, name)))
	}
	return sh
}

func (sh shell) save(name, content string) {
	sh.Helper()
	must.Succeed(sh.T, errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)))
}

func (sh shell) load(name string) string {
	sh.Helper()
	data, err := os.ReadFile(name)
	must.Succeed(sh.T, err)
	return string(data)
}

// list returns the names in the folder, hidden ones too.
func (sh shell) list() string {
	names, _ := filepath.Glob("*")
	return strings.Join(names, " ")
}

func (sh shell) pipe(stdin string) shell { return shell{sh.T, stdin} }

// run splits line at its spaces, and adds more as they are.
func (sh shell) run(line string, more ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(sh.Context(), append(strings.Fields(line), more...), strings.NewReader(sh.stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// output runs a command that must succeed.
func (sh shell) output(line string, more ...string) string {
	sh.Helper()
	status, stdout, stderr := sh.run(line, more...)
	if status != 0 {
		sh.Fatalf("%s %q: status %d: %s", line, more, status, stderr)
	}
	return stdout
}

func (sh shell) prints(want, line string, more ...string) {
	sh.Helper()
	if got := sh.output(line, more...); got != want {
		sh.Errorf("%s %q:\n%s\nwant:\n%s", line, more, got, want)
	}
}

// ends checks a command's status, and a part of its standard error.
func (sh shell) ends(status int, message, line string, more ...string) {
	sh.Helper()
	if got, _, stderr := sh.run(line, more...); got != status || !strings.Contains(stderr, message) || message == "" && stderr != "" {
		sh.Errorf("%s %q: status %d and %q, want %d and %q", line, more, got, stderr, status, message)
	}
}

func TestHelp(t *testing.T) {
	sh := newShell(t)
	overview := sh.output("--help")
	for _, c := range commands {
		help := sh.output(c.name + " --help")
		sh.prints(help, "help "+c.name)
		if !strings.Contains(overview, "\n  "+c.name+" ") || !strings.HasPrefix(help, "Usage: colophon "+c.name) || len(c.examples) == 0 {
			t.Errorf("%s is not listed, or lacks usage or examples:\n%s", c.name, help)
		}
		for _, example := range c.examples {
			for _, flag := range regexp.MustCompile(` --[a-z-]+`).FindAllString(example, -1) {
				if !regexp.MustCompile(`(?m)^ ` + flag + `( |$)`).MatchString(help) {
					t.Errorf("%s has no flag%s", c.name, flag)
				}
			}
		}
	}
	if got := sh.output("--version"); !regexp.MustCompile(`^colophon \S+\n$`).MatchString(got) {
		t.Errorf("--version printed %q", got)
	}
}

func TestBadUsageIsStatus2(t *testing.T) {
	sh := newShell(t)
	for line, message := range map[string]string{
		"":                                     "name a command",
		"dog":                                  `unknown command "dog"`,
		"cat":                                  "PATH is missing\nRun 'colophon cat --help' for usage.\n",
		"cat - -":                              "only once",
		"cat trips.parquet --skip 1":           "--skip is for CSV",
		"cat trips.parquet --allow-plain":      "--allow-plain needs --keys",
		"convert trips.parquet o --decrypt":    "--decrypt needs --keys",
		"agg trips.csv sum(fare":               "is not count(*)",
		"convert trips.csv o.json":             "name it .jsonl",
		"convert trips.csv o.csv --to parquet": "OUT ends in .csv, and --to is parquet",
		"convert trips.csv o.parquet --to csv": "OUT ends in .parquet, and --to is csv",
		"convert trips.csv o.tsv --compression zstd": "--compression is for Parquet or CarbonData",
		"convert trips.csv trips.csv --overwrite":    "is also an input",
		"cat a --colour":                                   "not defined: --colour",
		"cat a --limit":                                    "needs an argument: --limit",
		"cat a --limit -1":                                 "at least 0",
		"cat a --format xml":                               "choose from table, jsonl, csv",
		"cat a --where =":                                  "--where:",
		"cat a --columns a,,b":                             "a column's name is missing",
		"cat a --memory-limit lots":                        "give a size",
		"cat a --spreadsheet --format jsonl":               "only with --format csv",
		"verify a --keys=":                                 "name a file",
		"convert trips.csv":                                "name at least one IN, and then OUT",
		"convert trips.parquet trips.csv":                  "give --overwrite",
		"convert - - o":                                    "only once",
		"convert trips.csv .":                              "OUT is a folder",
		"convert trips.csv o --inverted id":                "--inverted is for CarbonData",
		"convert trips.csv o.carbondata --bloom id":        "--bloom is for Parquet",
		"convert trips.csv o.carbondata --compression lz4": "CarbonData's codecs",
		"convert trips.csv o --ctr":                        "--ctr needs --encrypt-keys",
		"convert trips.csv o --tight":                      "--tight needs",
		"convert trips.csv o --delimiter ab":               "a delimiter is one character",
		"convert trips.parquet o --null NA":                "--null is for CSV",
		"convert trips.parquet o.Feather":                  "OUT ends in .feather",
	} {
		sh.ends(exitUsage, message, line)
	}
	if got := sh.list(); got != "trips.csv trips.parquet" {
		t.Errorf("the folder has %s", got)
	}
}

func TestBadDataIsStatus1(t *testing.T) {
	sh := newShell(t)
	whole := sh.load("trips.parquet")
	sh.save("empty.parquet", "")
	sh.save("cut.parquet", whole[:len(whole)/2])
	sh.save("changed.parquet", whole[:40]+"\x55\xaa"+whole[42:])
	for _, command := range []string{"cat %s", "verify %s", "convert %s out.parquet"} {
		for name, message := range map[string]string{
			"absent.parquet": "colophon: absent.parquet: ", "empty.parquet": "the file is empty",
			"cut.parquet": "truncated", "changed.parquet": "changed.parquet: row group 0, column id",
		} {
			sh.ends(exitFailed, message, strings.Replace(command, "%s", name, 1))
		}
	}
	sh.ends(exitFailed, "text has no footer", "meta trips.csv")
	sh.ends(exitFailed, "citty", "cat trips.parquet --columns citty")
	sh.prints("ok: 12 rows\n", "verify trips.parquet")
}

func TestStatsEndStandardError(t *testing.T) {
	sh := newShell(t)
	for line, rows := range map[string]int64{
		"cat trips.parquet --where id>10": 2, "schema trips.parquet": 0, "verify trips.parquet": 0,
		"convert trips.csv a": 12, "convert trips.parquet b": 12,
	} {
		_, _, stderr := sh.run(line + " --stats")
		var stats columnar.Stats
		err := json.Unmarshal([]byte(stderr), &stats)
		if err != nil || stats.Reads == 0 || stats.BytesRead < 600 || stats.RowsReturned != rows || (stats.RowsScanned == 12) == strings.HasPrefix(line, "schema") {
			t.Errorf("%s: %s", line, stderr)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	newShell(t)
	for _, args := range [][]string{{"cat", "trips.parquet"}, {"convert", "trips.csv", "-"}, {"--help"}} {
		r, w, err := os.Pipe()
		must.Succeed(t, errors.Join(err, r.Close()))
		var stderr strings.Builder
		cmd := process(t, args...)
		cmd.Stdout, cmd.Stderr = w, &stderr
		if err := errors.Join(cmd.Run(), w.Close()); err != nil || stderr.Len() > 0 {
			t.Errorf("%v: %v, %q", args, err, &stderr)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedOutputIsStatus1(t *testing.T) {
	newShell(t)
	for _, line := range []string{"cat trips.parquet", "cat trips.parquet --format table", "schema trips.parquet", "verify trips.parquet", "convert trips.csv -"} {
		var stderr strings.Builder
		if status := run(t.Context(), strings.Fields(line), nil, fullDisk{}, &stderr); status != exitFailed || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: status %d, %q", line, status, &stderr)
		}
	}
}

func TestCancellingEndsAWaitForInput(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "a: int64")
	for _, line := range []string{"cat -", "convert - out", "convert - out --schema schema"} {
		ctx, cancel := context.WithCancel(t.Context())
		r, w := io.Pipe()
		go func() {
			io.WriteString(w, "a\n"+strings.Repeat("1\n", 1e6))
			cancel()
		}()
		var stderr strings.Builder
		if status := run(ctx, strings.Fields(line), r, io.Discard, &stderr); status != exitInterrupted || sh.list() != "schema trips.csv trips.parquet" {
			t.Errorf("%s: status %d, %q, and the folder has %s", line, status, &stderr, sh.list())
		}
		w.Close()
	}
}

func TestASignalEndsACommandWhoseReaderHasStalled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no SIGTERM")
	}
	sh := newShell(t)
	sh.pipe("n\n" + strings.Repeat("1\n", 200_000)).output("convert - many.parquet")
	cmd := process(t, "cat", "many.parquet")
	out := must.Get(cmd.StdoutPipe())
	must.Succeed(t, cmd.Start())
	must.Get(out.Read(make([]byte, 1)))
	must.Succeed(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Error(err)
	}
}
