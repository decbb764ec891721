//go:build unix

package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/colophon/colophon/internal/testkit/must"
)

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, not %q: %v", path, got, want, err)
	}
}

func wantNames(t *testing.T, pattern string, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob(pattern); !slices.Equal(got, want) {
		t.Errorf("there are %q, not %q", got, want)
	}
}

func TestFileKeepsLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.WriteFile("real", []byte("old"), 0o600), os.Symlink("real", "link"))
	f, err := NewFile("link", false)
	must.Succeed(t, err)
	_, err = f.Write([]byte("new"))
	wantContent(t, "real", "old")
	must.Succeed(t, err, f.Commit())
	wantContent(t, "real", "new")
	wantNames(t, "*", "link", "real")
	if info, err := os.Lstat("real"); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestPathsThatAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]error{".": syscall.EISDIR, "new/": syscall.EISDIR, "no/file": fs.ErrNotExist} {
		if _, err := NewFile(path, false); !errors.Is(err, want) {
			t.Errorf("%s: %v, not %v", path, err, want)
		}
	}
	wantNames(t, "*")
}

func TestFolderReplacesOnlyATable(t *testing.T) {
	t.Chdir(t.TempDir())
	start := func(name string) *Folder {
		d, err := NewFolder("table", false, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".data") })
		must.Succeed(t, err)
		f, err := d.Create(name)
		must.Succeed(t, err)
		must.Succeed(t, f.Close())
		return d
	}
	must.Succeed(t, start("a.data").Commit())
	must.Succeed(t, start("b.data").Commit())
	wantNames(t, "*/*", "table/b.data")

	d := start("c.data")
	must.Succeed(t, os.WriteFile("table/notes", nil, 0o666))
	if err := d.Commit(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over a file that came meanwhile: %v", err)
	}
	d.Discard()
	wantNames(t, "*/*", "table/b.data", "table/notes")
}

func TestReplacePutsBackWhatItCannotReplace(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.MkdirAll("table/old", 0o777), os.MkdirAll("temp/new", 0o777))
	if _, err := replace("missing", "table"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	wantNames(t, "*/*", "table/old", "temp/new")
	aside, err := replace("temp", "table")
	must.Succeed(t, err)
	wantNames(t, "*/*", aside+"/old", "table/new")
}

func publishFile(t *testing.T, path, content string) {
	t.Helper()
	f, err := NewFile(path, false)
	must.Succeed(t, err)
	_, err = f.Write([]byte(content))
	must.Succeed(t, err, f.Commit())
}

func startFolder(t *testing.T, path string, exclusive bool) *Folder {
	t.Helper()
	d, err := NewFolder(path, exclusive, func(fs.DirEntry) bool { return true })
	must.Succeed(t, err)
	f, err := d.Create("new")
	must.Succeed(t, err)
	must.Succeed(t, f.Close())
	return d
}

func TestDanglingLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.MkdirAll("far/away", 0o777), os.Symlink("far/away", "near"),
		os.Symlink("../file", "near/second"), os.Symlink("near/second", "first"), os.Symlink("near/../table/", "folder"))
	publishFile(t, "first", "new")
	wantContent(t, "far/file", "new")
	must.Succeed(t, startFolder(t, "folder/", false).Commit())
	wantNames(t, "far/*/*", "far/away/second", "far/table/new")
	for _, link := range []string{"first", "near/second", "folder"} {
		_, err := os.Readlink(link)
		must.Succeed(t, err)
	}

	t.Chdir("near")
	publishFile(t, "../beside", "up")
	wantContent(t, "../beside", "up")
}

func TestStreamsAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must.Succeed(t, err)
	defer log.Close()
	log.WriteString("before ")
	must.Succeed(t, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), "link"))
	publishFile(t, "link", "ours")
	log.WriteString(" after")
	wantContent(t, "log", "before ours after")

	must.Succeed(t, syscall.Mkfifo("fifo", 0o600))
	var reading sync.WaitGroup
	reading.Go(func() { wantContent(t, "fifo", "piped") })
	publishFile(t, "fifo", "piped")
	reading.Wait()
	wantNames(t, "*", "fifo", "link", "log")
}

func TestReplacementsKeepModeAndOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.WriteFile("file", nil, 0o666), os.Mkdir("table", 0o777), os.WriteFile("table/old", nil, 0o666))
	user, group := os.Getuid(), os.Getgid()
	if user == 0 {
		user, group = 4321, 8765
	}
	modes := map[string]fs.FileMode{"file": 0o464, "table": fs.ModeDir | fs.ModeSetgid | 0o771, "table/old": 0o640}
	for path, mode := range modes {
		must.Succeed(t, os.Chown(path, user, group), os.Chmod(path, mode))
	}
	publishFile(t, "file", "new")
	must.Succeed(t, startFolder(t, "table", false).Commit())
	for path, mode := range modes {
		info, err := os.Stat(strings.Replace(path, "old", "new", 1))
		must.Succeed(t, err)
		if stat := info.Sys().(*syscall.Stat_t); info.Mode() != mode || int(stat.Uid) != user || int(stat.Gid) != group {
			t.Errorf("%s: %v, of %d:%d", path, info.Mode(), stat.Uid, stat.Gid)
		}
	}
}

func TestExclusiveReplacesNothingThatCameMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	f, err := NewFile("file", true)
	must.Succeed(t, err)
	d := startFolder(t, "table", true)
	must.Succeed(t, os.WriteFile("file", []byte("theirs"), 0o666), os.Mkdir("table", 0o777), os.WriteFile("table/theirs", nil, 0o666))
	_, again := NewFile("file", true)
	for _, err := range []error{f.Commit(), d.Commit(), again} {
		if !errors.Is(err, fs.ErrExist) {
			t.Error(err)
		}
	}
	f.Discard()
	d.Discard()
	wantContent(t, "file", "theirs")
	wantNames(t, "*/*", "table/theirs")
	wantNames(t, "*", "file", "table")
}

func TestDiscardAllLeavesWhatWasThere(t *testing.T) {
	t.Chdir(t.TempDir())
	anyName := func(fs.DirEntry) bool { return true }
	must.Succeed(t, os.Mkdir("folder", 0o777), os.WriteFile("folder/part", []byte("old"), 0o666))
	must.Succeed(t, must.Get(NewFile("done", false)).Commit())
	file := must.Get(NewFile("file", false))
	folder := must.Get(NewFolder("folder", false, anyName))
	must.Succeed(t, must.Get(folder.Create("part")).Close())

	DiscardAll()
	wantNames(t, "*", "done", "folder")
	_, created := folder.Create("more")
	for _, err := range []error{created, file.Commit(), folder.Commit()} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after DiscardAll: %v", err)
		}
	}
	wantNames(t, "*", "done", "folder")
	wantContent(t, "folder/part", "old")
}

func TestAFeedShowsOnlyWholeFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	feed := must.Get(NewFeed("table"))
	var parts []Part
	for i := range 2 * mostUnnamed {
		p := must.Get(feed.Create(fmt.Sprintf("k=%d/data", i)))
		must.Get(p.Write([]byte("a")))
		p.Release()
		must.Get(p.Write([]byte("b")))
		parts = append(parts, p)
	}
	wantNames(t, "table/*/*")
	must.Succeed(t, parts[0].Close(), parts[mostUnnamed].Close())
	if err := must.Get(feed.Create("k=0/data")).Close(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("under a name that is taken: %v", err)
	}
	if err := must.Get(feed.Create("../data")).Close(); err == nil {
		t.Error("it writes outside")
	}
	feed.Discard()
	wantNames(t, "table/*", "table/k=0", fmt.Sprint("table/k=", mostUnnamed))
	wantContent(t, "table/k=0/data", "ab")
	wantContent(t, fmt.Sprintf("table/k=%d/data", mostUnnamed), "ab")
}

func TestAFileThatComesDuringTheExchangeIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.CopyFS("table", fstest.MapFS{"k=1/old": {}}))
	d := must.Get(NewFolder("table", false, func(fs.DirEntry) bool { return true }))
	d.Guard = func(map[string]fs.DirEntry) error { return os.WriteFile("table/k=1/late", nil, 0o666) }
	must.Succeed(t, must.Get(d.Create("k=2/new")).Close(), d.Commit())
	wantNames(t, "*/*/*", "table/k=1/late", "table/k=2/new")
}
