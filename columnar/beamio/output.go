package beamio

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/sys/publish"
)

const requestsAtOnce = 16

// A folder is a table's, on disk or in a store. Names in it are separated by slashes.
type folder interface {
	fs.FS
	// create starts a table in a subfolder.
	create(dir string, s column.Schema, o *columnar.WriterOptions) (*columnar.Writer, error)
	// put makes a file, which appears whole. It gives fs.ErrExist in place of replacing one.
	put(name string, content io.Reader) error
	// transfer gives a file's bytes another name, as put would. The first may stay.
	transfer(from, to string) error
	// remove deletes a file, or an empty folder, whose name then ends in a slash. It may be gone already.
	remove(name string) error
}

// An output is the folder that Write fills.
type output struct{ folder }

func openOutput(ctx context.Context, path string) (output, error) {
	if !isURL(path) {
		return output{newDiskFolder(path)}, nil
	}
	fsys, err := openStore(ctx, path)
	return output{storeFolder{fsys}}, err
}

// isHiddenUpload reports whether a name is that of a file that put has not finished.
func isHiddenUpload(name string) bool { return publish.IsTemporary(path.Base(name)) }

// checkVacant fails if there is anything but staged files.
func (o output) checkVacant() error {
	info, err := fs.Stat(o, ".")
	if errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() && info.Size() > 0 {
		return errExists
	}
	entries, err := o.entries(".")
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != staging && !isHiddenUpload(e.Name()) }) {
		return errExists
	}
	return err
}

// entries returns none for a folder that is not there.
func (o output) entries(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.folder, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// walk returns the files below dir, and the folders from dir down, in levels. It does not
// come upon the staging folder.
func (o output) walk(dir string) (files []string, levels [][]string, err error) {
	for level := []string{dir}; len(level) > 0; {
		listings := make([][]fs.DirEntry, len(level))
		err := parallel.Each(len(level), requestsAtOnce, func(i int) (err error) {
			listings[i], err = o.entries(level[i])
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		var next []string
		for i, entries := range listings {
			for _, e := range entries {
				switch name := path.Join(level[i], e.Name()); {
				case name == staging:
				case e.IsDir():
					next = append(next, name)
				default:
					files = append(files, name)
				}
			}
		}
		levels = append(levels, level)
		level = next
	}
	return files, levels, nil
}

// files returns the names, from dir, of the files below it.
func (o output) files(dir string) ([]string, error) {
	names, _, err := o.walk(dir)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], dir+"/")
	}
	return names, err
}

// removeAll leaves a folder that a late attempt is still filling. That one removes it in its turn.
func (o output) removeAll(dir string) error {
	files, levels, err := o.walk(dir)
	if err == nil {
		err = parallel.Each(len(files), requestsAtOnce, func(i int) error { return o.remove(files[i]) })
	}
	for _, level := range slices.Backward(levels) {
		_ = parallel.Each(len(level), requestsAtOnce, func(i int) error {
			_ = o.remove(level[i] + "/")
			return nil
		})
	}
	return err
}

// move publishes a staged file. Only this file ever has that name, so if it is there, the work is done.
func (o output) move(from, to string) error {
	err := o.transfer(from, to)
	if err == nil {
		return nil
	}
	if _, missing := fs.Stat(o, to); missing != nil {
		return err
	}
	return nil
}

// mark puts the marker, unless it is there with the same claim.
func (o output) mark(claim string) error {
	err := o.put(marker, strings.NewReader(claim))
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	text, err := fs.ReadFile(o, marker)
	if err == nil && string(text) != claim {
		return errExists
	}
	return err
}

// unmark deletes the marker if it has this claim.
func (o output) unmark(claim string) error {
	text, err := fs.ReadFile(o, marker)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || string(text) != claim:
		return err
	}
	return o.remove(marker)
}
