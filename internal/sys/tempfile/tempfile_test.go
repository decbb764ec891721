package tempfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/internal/testkit/must"
)

func TestAClosedFileIsGone(t *testing.T) {
	dir := t.TempDir()
	must.Succeed(t, must.Get(Create(dir)).Close())
	if left := must.Get(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestASpoolGivesBackWhatItHides(t *testing.T) {
	var s Spool
	texts := []string{strings.Repeat("Haruki,7\n", 5001), "", "Haruki"}
	var copies []*io.SectionReader
	for _, text := range texts {
		copies = append(copies, must.Get(s.Add(strings.NewReader(text))))
	}
	for i, text := range texts {
		must.Succeed(t, iotest.TestReader(copies[i], []byte(text)))
	}
	stored := must.Get(io.ReadAll(io.NewSectionReader(s.file, 0, 1<<20)))
	if len(stored) != len(strings.Join(texts, "")) || strings.Contains(string(stored), "Haruki") {
		t.Errorf("the file has %d bytes, and starts with %q", len(stored), stored[:20])
	}
	must.Succeed(t, s.Close())
	if _, err := s.Add(strings.NewReader("x")); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
