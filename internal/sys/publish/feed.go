package publish

import (
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
)

// A Feed adds files to a folder that others may be reading, and adding to. Each appears when it
// is closed, and replaces nothing.
//
// Until then it has no name, so that no reader trips over it and no crash leaves it behind. Where
// that is not possible, or would take too many descriptors, it lies hidden at the top of the
// folder. Either way a subfolder can be replaced or removed meanwhile.
type Feed struct {
	tree
	unnamed atomic.Int32 // files that have no name yet
}

const mostUnnamed = 32

// NewFeed makes the folder, if it is not there.
func NewFeed(dir string) (*Feed, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, cause(err)
	}
	root, err := Resolve(dir)
	if err != nil {
		return nil, err
	}
	syncFolder(filepath.Dir(root))
	return &Feed{tree: tree{root: root}}, nil
}

// Dir returns the folder.
func (d *Feed) Dir() string { return d.root }

// Create starts a file, whose name is separated by slashes.
func (d *Feed) Create(name string) (Part, error) {
	if d.unnamed.Add(1) <= mostUnnamed {
		if f := createUnnamed(d.root); f != nil {
			return d.start(f, "", func() error {
				d.unnamed.Add(-1)
				return d.publish(name, f.Sync(), func(path string) error { return link(f, path) })
			}), nil
		}
	}
	d.unnamed.Add(-1)
	t := target{temp: hiddenBeside(filepath.Join(d.root, "file"))}
	f, err := createNew(t.temp)
	if err != nil {
		return nil, cause(err)
	}
	t.track(removeFile)
	return d.start(f, t.temp, func() error {
		defer t.untrack()
		return d.publish(name, syncFile(t.temp), func(path string) error {
			t.path = path
			return t.whilePending(t.claim)
		})
	}), nil
}

// publish has a file put in its place, unless syncing it has failed.
func (d *Feed) publish(name string, syncErr error, put func(path string) error) error {
	if syncErr != nil {
		return syncErr
	}
	place, err := d.prepare(name)
	if err == nil {
		err = put(place)
	}
	if err != nil {
		return err
	}
	for name != "." {
		name = path.Dir(name)
		syncFolder(filepath.Join(d.root, name))
	}
	return nil
}

// Commit has nothing left to do.
func (*Feed) Commit() error { return nil }

// Discard removes the files that have not appeared.
func (d *Feed) Discard() {
	for _, temp := range d.abandon() {
		removeFile(temp)
		target{temp: temp}.untrack()
	}
}
