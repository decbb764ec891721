package columnar_test

import (
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

// Each folder of testdata/released has files that one release wrote, and their rows.
func TestFilesOfEveryReleaseStillOpen(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/released/*/*.[pc]*")
	if len(paths) < 9 {
		t.Fatal(paths)
	}
	for _, path := range paths {
		table, err := columnar.Open(t.Context(), path, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer table.Close()
		rows, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{}))
		if err == nil {
			err = table.Verify(t.Context())
		}
		if err == nil {
			err = rowtest.Compare(rowtest.Load(t, filepath.Join(path, "../rows.jsonl")), rows)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
