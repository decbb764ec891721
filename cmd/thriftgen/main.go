// Thriftgen turns Thrift IDL into Go. Run it with -help for its usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/colophon/colophon/internal/sys/version"
	"github.com/colophon/colophon/internal/thrift/compat"
	"github.com/colophon/colophon/internal/thrift/gogen"
	"github.com/colophon/colophon/internal/thrift/idl"
)

const usage = `Thriftgen turns Thrift IDL into Go.

Usage:
  thriftgen -out DIR [flags] FILE.thrift...
  thriftgen -compat [flags] OLD.thrift NEW.thrift

It generates the named files and all that they include, each into DIR/PACKAGE.
PACKAGE is the last element of the file's "namespace go", or else its name.

Flags:
  -out DIR             write the packages below DIR
  -I DIR               also search DIR for includes; may be repeated
  -import-prefix PATH  the import path of DIR (default: from the go.mod above it)
  -package NAME        put everything into this one package
  -apache-paths        put namespace a.b.c into DIR/a/b/c, as Apache's compiler does
  -keep-unknown        structs keep fields that their IDL lacks, and write them back
  -allow-neg-keys      keep field ids below 1 as written, as Apache's flag does
  -check               write nothing; list the files that are missing or stale
  -compat              list the changes that would break peers or stored data
  -version             print the version

Examples:
  thriftgen -out gen calc.thrift
  thriftgen -out gen -I third_party -package api idl/*.thrift
  thriftgen -out gen -check calc.thrift
  thriftgen -compat v1/calc.thrift calc.thrift

The exit status is 0, or 1 for bad IDL or anything that -check or -compat lists,
or 2 for bad usage.
`

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// A job is a parsed command line.
type job struct {
	load                   idl.Options
	generate               gogen.Options
	out                    string
	check, compat, version bool
	paths                  []string
	warnings               io.Writer
}

// run is the whole program, and returns its exit status.
func run(args []string, stdout, stderr io.Writer) int {
	j, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "thriftgen: %v\nRun 'thriftgen -help' for usage.\n", err)
		return 2
	case j.version:
		fmt.Fprintln(stdout, "thriftgen", version.String())
		return 0
	}
	j.warnings = stderr
	do := j.write
	if j.compat {
		do = j.compare
	}
	findings, err := do()
	for _, line := range findings {
		fmt.Fprintln(stdout, line)
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
	}
	if err != nil || len(findings) > 0 {
		return 1
	}
	return 0
}

// parse reads flags wherever they stand among the files.
func parse(args []string) (j job, err error) {
	flags := flag.NewFlagSet("thriftgen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&j.out, "out", "", "")
	flags.Func("I", "", func(dir string) error {
		j.load.IncludeDirs = append(j.load.IncludeDirs, dir)
		return nil
	})
	flags.StringVar(&j.generate.ImportPrefix, "import-prefix", "", "")
	flags.StringVar(&j.generate.Package, "package", "", "")
	flags.BoolVar(&j.generate.ApachePaths, "apache-paths", false, "")
	flags.BoolVar(&j.generate.KeepUnknown, "keep-unknown", false, "")
	flags.BoolVar(&j.load.NegativeIDs, "allow-neg-keys", false, "")
	flags.BoolVar(&j.check, "check", false, "")
	flags.BoolVar(&j.compat, "compat", false, "")
	flags.BoolVar(&j.version, "version", false, "")
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		j.paths = append(j.paths, flags.Arg(0))
	}
	switch {
	case err != nil || j.version:
	case j.compat && (j.check || j.out != ""):
		err = errors.New("-compat generates nothing, so it takes neither -out nor -check")
	case j.compat && len(j.paths) != 2:
		err = errors.New("-compat takes two files, OLD and NEW")
	case len(j.paths) == 0:
		err = errors.New("name a .thrift file")
	case !j.compat && j.out == "":
		err = errors.New("name the output directory with -out")
	default:
		err = j.generate.Check()
	}
	return j, err
}

// write brings the output up to date, or under -check lists what is not.
func (j job) write() (findings []string, err error) {
	files, err := idl.Load(j.paths, j.load)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		for _, warning := range f.Warnings {
			fmt.Fprintln(j.warnings, warning)
		}
	}
	if j.generate.ImportPrefix == "" {
		j.generate.ImportPrefix = gogen.ImportPath(j.out)
	}
	outputs, err := gogen.Generate(files, j.generate)
	if err != nil {
		return nil, err
	}
	stale, err := gogen.Stale(j.out, outputs)
	if err != nil {
		return nil, err
	}
	if !j.check {
		return nil, gogen.Write(j.out, stale)
	}
	for _, o := range stale {
		findings = append(findings, filepath.Join(j.out, o.Path)+" is missing or stale")
	}
	return findings, nil
}

func (j job) compare() (findings []string, err error) {
	before, err := idl.Load(j.paths[:1], j.load)
	if err != nil {
		return nil, err
	}
	after, err := idl.Load(j.paths[1:], j.load)
	if err != nil {
		return nil, err
	}
	return compat.Breaks(before, after), nil
}
