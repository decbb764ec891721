package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
)

func TestTheStory(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and starts processes")
	}
	dir := filepath.Join(t.TempDir(), "events")
	cmd := exec.Command("go", "run", "-buildvcs=false", ".", dir)
	cmd.Stderr = os.Stderr
	const want = `release 1: starting after event 0
release 1: rejected event 42: column user, row 41: the text is not UTF-8, and other programs would refuse the file; a binary column holds any bytes, and Lossy (--lossy) stores them as text
release 1: published up to event 100
release 1: published up to event 200
release 1: killed
release 2: starting after event 200
release 2: published up to event 300
compacting hour=2026-03-01T09 (rows: 148, row groups: 2)
compacting hour=2026-03-01T10 (rows: 150, row groups: 2)
compacting hour=2026-03-01T11 (rows: 1, row groups: 1)
299 events, from 1 of 1 bytes to 300 of 3000000000 bytes
`
	if got := string(must.Get(cmd.Output())); got != want {
		t.Errorf("got\n%s", got)
	}
	if files := must.Get(filepath.Glob(filepath.Join(dir, "*", "*"))); len(files) != 3 {
		t.Errorf("the table has %q", files)
	}
}
