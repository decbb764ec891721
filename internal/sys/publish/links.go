package publish

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Resolve returns the absolute path that a write to path would create or change.
// Unlike filepath.EvalSymlinks, it follows a link whose target does not exist yet.
// It stops at an entry of /dev/fd, which stands for an open file and not for a name.
func Resolve(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		// Cleaning the path first would misread a ".." that follows a link.
		dir, name := filepath.Split(cmp.Or(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)), path))
		dir, err := realFolder(dir)
		if err != nil {
			return "", cause(err)
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil || descriptorOf(path) >= 0 {
			return path, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", syscall.ELOOP
}

// realFolder returns the absolute path of a folder, with no links in it.
func realFolder(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
	if err != nil {
		return "", err
	}
	if !filepath.IsLocal(dir) && !strings.HasPrefix(dir, "..") {
		return filepath.Abs(dir)
	}
	here, err := os.Getwd() // which may lead through links
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, dir), err
}

// descriptorOf returns the number of this process's open file that a resolved
// path names, or -1.
func descriptorOf(path string) int {
	n, err := strconv.Atoi(filepath.Base(path))
	if err != nil {
		return -1
	}
	if descriptors, err := filepath.EvalSymlinks("/dev/fd"); err != nil || descriptors != filepath.Dir(path) {
		return -1
	}
	return n
}

// IsStream reports whether path is written through and not replaced: a pipe, a
// device, or an open file of this process, such as /dev/stdout.
func IsStream(path string) bool {
	if resolved, err := Resolve(path); err == nil && descriptorOf(resolved) >= 0 {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type()&^fs.ModeDir != 0
}

// OpenStream opens a path of which IsStream holds. An open file is not opened
// again, as that would write over what the shell's >> is to keep.
func OpenStream(path string) (*os.File, error) {
	if resolved, err := Resolve(path); err == nil && descriptorOf(resolved) >= 0 {
		return duplicate(descriptorOf(resolved), path)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	return f, cause(err)
}
