package publish

import (
	"os"
	"path"
	"path/filepath"
)

// A Feed adds files to a folder that others may be reading, and adding to. Each appears when it
// is closed, and replaces nothing. Until then it lies hidden at the top of the folder, so that a
// subfolder can be replaced or removed meanwhile.
type Feed struct{ tree }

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
	return &Feed{tree{root: root}}, nil
}

// Dir returns the folder.
func (d *Feed) Dir() string { return d.root }

// Create starts a file, whose name is separated by slashes.
func (d *Feed) Create(name string) (*Part, error) {
	t := target{temp: hiddenBeside(filepath.Join(d.root, "file"))}
	p, err := d.start(t.temp, func() error { return d.publish(t, name) })
	if err != nil {
		return nil, cause(err)
	}
	t.track(removeFile)
	return p, nil
}

func (d *Feed) publish(t target, name string) error {
	err := syncFile(t.temp)
	if err == nil {
		t.path, err = d.prepare(name)
	}
	if err == nil {
		err = t.whilePending(t.claim)
	}
	if err != nil {
		return err
	}
	t.untrack()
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
