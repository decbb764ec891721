package gogen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

var modulePattern = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// ImportPath returns the import path of dir in the module around it, or "" if
// there is no module.
func ImportPath(dir string) string {
	dir, err := filepath.Abs(dir)
	for below := ""; err == nil; {
		mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if m := modulePattern.FindSubmatch(mod); m != nil {
			return path.Join(string(m[1]), below)
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below)
	}
	return ""
}

// Stale returns the outputs that dir lacks or has with other contents. A file in
// an output's place that thriftgen did not write is an error.
func Stale(dir string, outputs []Output) (stale []Output, err error) {
	for _, o := range outputs {
		name := filepath.Join(dir, o.Path)
		old, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(old) > 0 && !bytes.HasPrefix(old, []byte(Header)) {
			return nil, fmt.Errorf("%s was not written by thriftgen; move it out of the way", name)
		}
		if err := checkNamespace(filepath.Dir(name), o); err != nil {
			return nil, err
		}
		// Git may have given a checkout the line ends of Windows.
		if !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), o.Text) {
			stale = append(stale, o)
		}
	}
	return stale, nil
}

var namespacePattern = regexp.MustCompile(`^` + Header + `.*\n// Namespace: (\S+)`)

// checkNamespace refuses to put o into a folder where another run has put a
// namespace that only ends alike.
func checkNamespace(folder string, o Output) error {
	ours := namespacePattern.FindSubmatch(o.Text)
	if ours == nil {
		return nil
	}
	names, _ := fs.Glob(os.DirFS(folder), "*_thrift.go") // the pattern is valid
	for _, name := range names {
		name = filepath.Join(folder, name)
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if theirs := namespacePattern.FindSubmatch(text); theirs != nil && !bytes.Equal(theirs[1], ours[1]) {
			return fmt.Errorf("%s is of namespace %s, which would share a package with %s; give -apache-paths to keep them apart, or delete it if it is out of date",
				name, theirs[1], ours[1])
		}
	}
	return nil
}

// Write puts outputs into dir. It replaces no file until all are written.
func Write(dir string, outputs []Output) error {
	temporary := func(o Output) string { return fmt.Sprintf("%s.%d.tmp", filepath.Join(dir, o.Path), os.Getpid()) }
	for _, o := range outputs {
		if err := os.MkdirAll(filepath.Dir(temporary(o)), 0o777); err != nil {
			return err
		}
		defer os.Remove(temporary(o))
		if err := os.WriteFile(temporary(o), o.Text, 0o666); err != nil {
			return err
		}
	}
	for _, o := range outputs {
		if err := os.Rename(temporary(o), filepath.Join(dir, o.Path)); err != nil {
			return err
		}
	}
	return nil
}
