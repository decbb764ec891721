package main

import (
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
)

func TestAnExistingOutNeedsOverwrite(t *testing.T) {
	sh := newShell(t)
	for _, out := range []string{"b.parquet", "b.carbondata"} {
		sh.pipe("v\n2\n").output("convert - " + out)
		sh.ends(exitUsage, out+" exists", "convert trips.parquet "+out)
		sh.prints(`{"v":2}`+"\n", "cat "+out)
		sh.output("convert trips.parquet --overwrite " + out)
		sh.prints("ok: 12 rows\n", "verify "+out)
	}
}

func TestOutIsNotInsideAnInputFolder(t *testing.T) {
	sh := newShell(t)
	sh.save("t/y=1/a.parquet", sh.load("trips.parquet"))
	lines := []string{"t t/all.parquet", "t/ t/y=1/../all.carbondata", "t/y=* t/y=1/b.parquet", "t t/y=1/a.parquet"}
	if os.Symlink("t/new.parquet", "link") == nil {
		sh.save("far/a.parquet", sh.load("trips.parquet"))
		must.Succeed(t, os.Symlink("../far", "t/y=2"))
		lines = append(lines, "t link", "t far/b.parquet")
	}
	for _, line := range lines {
		sh.ends(exitUsage, "inside the input folder", "convert --overwrite "+line)
	}
	sh.output("convert t/y=1 t/all.parquet")
}

func TestStandardOutputIsAppendedTo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/stdout")
	}
	sh := newShell(t)
	for _, format := range []string{"parquet", "carbondata"} {
		sh.save("log", "keep\n")
		log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
		must.Succeed(t, err)
		cmd := process(t, "convert", "trips.csv", "/dev/stdout", "--to", format)
		cmd.Stdout = log
		must.Succeed(t, errors.Join(cmd.Run(), log.Close()))
		file, kept := strings.CutPrefix(sh.load("log"), "keep\n")
		if !kept {
			t.Errorf("%s: the log's start is gone", format)
		}
		sh.pipe(file).prints("ok: 12 rows\n", "verify -")
	}
}

func TestAFailedWriteNamesTheOutput(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.csv ours.parquet")
	for _, in := range []string{"ours.parquet", "trips.parquet", "trips.csv"} {
		var stderr strings.Builder
		run(t.Context(), []string{"convert", in, "-"}, nil, fullDisk{}, &stderr)
		if got := stderr.String(); got != "colophon: standard output: no space left\n" {
			t.Errorf("%s: %q", in, got)
		}
		if runtime.GOOS == "linux" {
			sh.ends(exitFailed, "colophon: /dev/full: no space", "convert "+in+" /dev/full")
		}
	}
}

// encodings returns those that a Parquet file's chunks list, in order of name.
func (sh shell) encodings(path string) string {
	names := map[string]bool{}
	for _, g := range sh.footer(path).RowGroups {
		for _, c := range g.Columns {
			for _, e := range c.MetaData.Encodings {
				names[e.String()] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), " ")
}

func TestOnlyModernAllowsTheDeltaEncodings(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.csv text.parquet")
	sh.output("convert trips.csv modern.parquet --modern")
	sh.output("convert modern.parquet copied.parquet --modern")
	sh.output("convert modern.parquet trips.parquet merged.parquet")
	for path, modern := range map[string]bool{"text.parquet": false, "modern.parquet": true, "copied.parquet": true, "merged.parquet": false} {
		if got := sh.encodings(path); modern && !strings.Contains(got, "DELTA") || !modern && got != "PLAIN RLE RLE_DICTIONARY" {
			t.Errorf("%s has %s", path, got)
		}
	}
}
