package inspect_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/inspect"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// The index files and the data files that Java wrote must tell one story.
func TestCarbonIndexAgreesWithItsFiles(t *testing.T) {
	dir := sharedtest.Path(t, "carbondata", "corpus", "merged_index")
	load := func(name string) columnar.Source { return bytes.NewReader(must(os.ReadFile(filepath.Join(dir, name)))) }
	var names []string
	for _, index := range must(inspect.ReadCarbonIndex(t.Context(), load("0_1700000000000.carbonindexmerge"), nil)) {
		for _, block := range index.Blocks {
			names = append(names, filepath.Join(dir, filepath.Base(block.FileName)))
			f := must(inspect.Open(t.Context(), load(filepath.Base(block.FileName)), nil))
			rows := int64(0)
			for _, page := range must(f.CarbonChunk(t.Context(), 0, 0)).DataChunkList {
				rows += int64(page.NumberOfRowsInpage.Value)
			}
			if f.Parquet != nil || f.FooterOffset != block.Offset || f.CarbonFooter.NumRows != block.NumRows || rows != block.NumRows {
				t.Errorf("%v, but the file has its footer at %d and %d rows in its pages", block, f.FooterOffset, rows)
			}
			if _, err := f.CarbonChunk(t.Context(), 0, 1000); err == nil {
				t.Error("no error for a column that is not there")
			}
		}
	}
	slices.Sort(names)
	if want := must(filepath.Glob(filepath.Join(dir, "*.carbondata"))); !slices.Equal(names, want) {
		t.Errorf("the index names %v, not %v", names, want)
	}
}

func TestForeignFile(t *testing.T) {
	if _, err := inspect.Open(t.Context(), strings.NewReader("id,name\n1,Ada\n2,Grace\n"), nil); !errors.Is(err, columnar.ErrCorrupt) {
		t.Error(err)
	}
}
