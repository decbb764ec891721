package table

import (
	"io/fs"
	"os"
	"path/filepath"

	carbonread "github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

func openCarbon(env *format.Env) (format.File, error) {
	f, err := carbonread.Open(env)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// addCarbonTable adds the live data files of a CarbonData folder, with the
// metadata that its index files hold.
func (w *walker) addCarbonTable(dir string) error {
	if w.o == nil {
		return fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && !hidden(e.Name()) && carbonread.IsTableFile(name) {
				w.addFile(filepath.Join(dir, filepath.FromSlash(name)))
			}
			return err
		})
	}
	env := format.Env{Budget: memory.NewBudget(w.o.MemoryLimit), SkipChecksums: w.o.SkipChecksums}
	parts, err := carbonread.OpenTable(os.DirFS(dir), env, w.o.Counters)
	if e, ok := err.(*fault.Error); ok {
		placed := *e
		placed.File = filepath.Join(dir, filepath.FromSlash(e.File))
		return &placed
	}
	for _, p := range parts {
		w.addFile(filepath.Join(dir, filepath.FromSlash(p.Name))).Stored = p.File
	}
	return err
}
