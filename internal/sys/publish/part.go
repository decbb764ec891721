package publish

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A Part is a file of a folder. One goroutine uses it at a time, and closes it only if it is complete.
type Part interface {
	io.WriteCloser
	// Release gives up what it can until the next Write, and returns the memory that it still holds.
	Release() int64
}

// A part is a file of a [Folder] or a [Feed].
type part struct {
	temp   string       // empty if the file has no name, and so must stay open
	f      *os.File     // nil while it is released
	err    error        // the first, which keeps it from being published
	finish func() error // called once it is complete
}

func (p *part) Write(b []byte) (n int, _ error) {
	if p.f == nil && p.err == nil {
		p.f, p.err = os.OpenFile(p.temp, os.O_WRONLY|os.O_APPEND, 0)
	}
	if p.err == nil {
		n, p.err = p.f.Write(b)
	}
	return n, cause(p.err)
}

func (p *part) Release() int64 {
	if p.temp != "" {
		p.shut()
	}
	return 0
}

func (p *part) shut() {
	if p.f != nil {
		p.err = cmp.Or(p.err, p.f.Close())
		p.f = nil
	}
}

func (p *part) Close() error {
	p.Release()
	if p.err != nil {
		return cause(p.err)
	}
	return cause(p.finish())
}

// A tree is a folder that gets files and subfolders, from several goroutines.
type tree struct {
	root  string
	parts sync.Map // those that are not complete

	mu      sync.Mutex
	folders map[string]bool // some paths that are known to exist under that very spelling
}

// start makes a part of an open file.
func (t *tree) start(f *os.File, temp string, finish func() error) *part {
	p := &part{temp: temp, f: f}
	p.finish = func() error {
		err := finish()
		if err == nil {
			p.shut()
			t.parts.Delete(p)
		}
		return err
	}
	t.parts.Store(p, nil)
	return p
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// abandon closes the parts that are not complete, and returns their paths.
func (t *tree) abandon() (temps []string) {
	for key := range t.parts.Range {
		p := key.(*part)
		p.shut()
		if p.temp != "" {
			temps = append(temps, p.temp)
		}
	}
	t.parts.Clear()
	return temps
}

// CheckName refuses a name that leads out of its folder.
func CheckName(name string) error {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) {
		return fmt.Errorf("%q is not a name inside the folder", name)
	}
	return nil
}

// prepare makes the folders of a name that is separated by slashes, and returns its path.
func (t *tree) prepare(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	path := t.root
	for i, step := range strings.Split(name, "/") {
		if i > 0 {
			if err := t.makeFolder(path); err != nil {
				return "", err
			}
		}
		path = filepath.Join(path, step)
	}
	return path, nil
}

// makeFolder fails where the file system takes the name for another, as one that ignores case
// does. The rows of two partitions would end up under one value.
func (t *tree) makeFolder(path string) error {
	const mostKnown = 100_000
	t.mu.Lock()
	defer t.mu.Unlock()
	err := os.Mkdir(path, 0o777)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if t.folders[path] {
		return nil
	}
	if t.folders == nil || len(t.folders) > mostKnown {
		t.folders = map[string]bool{}
	}
	if err == nil {
		t.folders[path] = true
		return nil
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	for _, e := range entries {
		t.folders[filepath.Join(filepath.Dir(path), e.Name())] = true
	}
	if t.folders[path] || err != nil {
		return err
	}
	return fmt.Errorf("the file system cannot tell %q from another folder, whose name differs only in case", filepath.Base(path))
}

// syncFile makes a file durable that has been closed.
func syncFile(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return durable{f: f}.Close()
}
