package objects

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/sys/publish"
)

const (
	// Marker is in a folder while that may have some of a table's files, or those of two. It holds
	// a random text by which its writer knows it.
	Marker  = "_COMMITTING"
	success = "_SUCCESS"
)

// A Folder is filled with objects, and then committed or discarded.
//
// A store cannot rename one. So its uploads are left incomplete, and thus unseen, until Commit:
//
//	put the marker, list the old objects, delete _SUCCESS     a failure undoes these
//	complete the data files, and then the indexes             and these
//	check that the marker is still ours
//	delete the old objects, put _SUCCESS, delete the marker   a failure leaves the marker
//
// A writer that replaces the folder takes over any marker, since its writer may have died. If that
// one is alive, it has either published all that the newcomer will list, or fails its check.
type Folder struct {
	// Guard, if not nil, may refuse Commit the deletion of the old folder's entries, by path.
	Guard func(entries map[string]fs.DirEntry) error

	output
	key       string
	exclusive bool
	rules     Rules

	adding  sync.Mutex
	members []*Writer
	kept    int // bytes of those that are small, and wait in memory

	// committing is held by Commit, so that Discard sees how far that has got.
	committing sync.Mutex
	claim      string // the marker's text, once it may be there
	wasMarked  bool   // by another writer
	wasWhole   bool   // the old folder had _SUCCESS
	published  []string
	isFinal    bool // the old objects may be gone
}

// Rules are what a folder needs to know of a format.
type Rules struct {
	Replaceable func(fs.DirEntry) bool
	IsIndex     func(name string) bool
}

// NewFolder starts a folder. It replaces an earlier one only if all that is in it is
// replaceable, and under exclusive never.
func NewFolder(ctx context.Context, s Store, key string, exclusive bool, rules Rules) (*Folder, error) {
	d := &Folder{key: key, exclusive: exclusive, rules: rules}
	d.store = s
	err := parallel.Each(2, 2, func(i int) error {
		if i == 0 {
			return d.checkNoObject(ctx)
		}
		old, err := d.oldEntries(ctx)
		if err == nil && exclusive && old[Marker] != nil {
			return errMarked
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.start(ctx, s, func() { _ = d.Discard() })
	return d, nil
}

var errMarked = fault.New(fs.ErrExist, "another writer is publishing the folder, or has died doing so")

func (d *Folder) checkNoObject(ctx context.Context) error {
	if d.key == "" {
		return nil
	}
	info, file, err := d.store.Probe(ctx, d.key)
	if file != nil {
		file.Close()
	}
	switch {
	case err == nil && !info.Folder && info.Bytes > 0:
		return syscall.ENOTDIR
	case isAbsent(err):
		return nil
	}
	return err
}

// oldEntries lists the folder that is to be replaced, and fails if it must be kept. It leaves out
// the unfinished uploads that a file system shows.
func (d *Folder) oldEntries(ctx context.Context) (map[string]fs.DirEntry, error) {
	all, err := listDeep(ctx, d.store, below(d.key), func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	entries := map[string]fs.DirEntry{}
	for _, e := range all {
		name, isBelow := strings.CutPrefix(e.Key, below(d.key))
		if !isBelow || name == "" || publish.IsTemporary(e.Name()) {
			continue
		}
		entries[name] = e
		switch {
		case e.Folder || name == Marker:
		case d.exclusive:
			return nil, fs.ErrExist
		case !d.isReplaceable(name, e):
			return nil, fmt.Errorf("%w: replacing the folder would delete %q, which is not one of a table's files in this format", fs.ErrExist, name)
		}
	}
	return entries, nil
}

// isReplaceable also asks about the folders that lead to an object, since a store need not list those.
func (d *Folder) isReplaceable(name string, e Info) bool {
	for dir := parentOf(name); dir != ""; dir = parentOf(dir) {
		if !d.rules.Replaceable(Info{Key: dir, Folder: true}) {
			return false
		}
	}
	isFolderMarker := e.Bytes == 0 && (strings.HasSuffix(name, "_$folder$") || d.rules.Replaceable(Info{Key: name, Folder: true}))
	return fs.ValidPath(name) && (isFolderMarker || d.rules.Replaceable(e))
}

// Create adds an object, under a name that no other writer takes. The caller closes it before Commit.
func (d *Folder) Create(name string) (publish.Part, error) {
	if err := publish.CheckName(name); err != nil {
		return nil, err
	}
	w := d.newWriter(keyOf(d.key, name), false)
	w.closed = func() error {
		d.adding.Lock()
		d.members = append(d.members, w)
		waits := w.parts == 0 && d.kept+cap(w.buf) <= partsInFlight/2*d.store.Traits().PartBytes
		if waits { // which makes one request of three
			d.kept += cap(w.buf)
		}
		d.adding.Unlock()
		if waits || len(w.buf) == 0 {
			return nil
		}
		return w.sendPart()
	}
	return w, nil
}

// Commit has the folder appear. After a failure, call Discard.
func (d *Folder) Commit(ctx context.Context) error {
	d.committing.Lock()
	defer d.committing.Unlock()
	defer context.AfterFunc(ctx, func() { d.fail(ctx.Err()) })()
	if err := d.Sync(); err != nil {
		return err
	}
	old, err := d.mark()
	if err == nil {
		err = d.publishAll()
	}
	if err == nil {
		err = d.checkMarker(d.ctx)
	}
	if err != nil {
		return cmp.Or(context.Cause(d.ctx), err)
	}
	d.isFinal = true
	defer d.untrack()
	if err := d.supersede(context.WithoutCancel(d.ctx), old); err != nil {
		return fmt.Errorf("the new files are in place, but so are %s and perhaps some old ones; write the folder again: %w", Marker, err)
	}
	d.fail(fs.ErrClosed)
	return nil
}

func (d *Folder) keyOf(name string) string { return below(d.key) + name }

// put makes a small object at once.
func (d *Folder) put(ctx context.Context, name, text string, exclusive bool) error {
	upload := d.store.Upload(d.keyOf(name), exclusive)
	err := upload.Put(ctx, []byte(text))
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
		defer cancel()
		_ = upload.Abort(ctx) // err is the news
	}
	return err
}

// mark puts the marker, and returns what else the folder has.
func (d *Folder) mark() (map[string]fs.DirEntry, error) {
	if !d.exclusive {
		_, err := d.readMarker(d.ctx)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		d.wasMarked = err == nil
	}
	d.claim = rand.Text()
	if err := d.put(d.ctx, Marker, d.claim, d.exclusive); errors.Is(err, fs.ErrExist) {
		return nil, errMarked
	} else if err != nil {
		return nil, err
	}
	old, err := d.oldEntries(d.ctx)
	delete(old, Marker)
	if err == nil && d.Guard != nil {
		err = d.Guard(old)
	}
	if err != nil || old[success] == nil {
		return old, err
	}
	d.wasWhole = true
	delete(old, success)
	return old, d.store.Delete(d.ctx, d.keyOf(success))
}

func (d *Folder) readMarker(ctx context.Context) (string, error) {
	info, file, err := d.store.Probe(ctx, d.keyOf(Marker))
	if err != nil || file == nil {
		return "", err
	}
	defer file.Close()
	text := make([]byte, min(info.Bytes, 64))
	if len(text) > 0 {
		_, err = file.ReadAtContext(ctx, text, 0)
	}
	return string(text), err
}

var errOvertaken = fault.New(fs.ErrExist, "another writer has replaced the folder at the same time")

func (d *Folder) checkMarker(ctx context.Context) error {
	text, err := d.readMarker(ctx)
	if err == nil && text != d.claim || errors.Is(err, fs.ErrNotExist) {
		return errOvertaken
	}
	return err
}

func (d *Folder) publishAll() error {
	for _, indexes := range []bool{false, true} {
		for _, w := range d.members {
			if d.rules.IsIndex(w.key) != indexes {
				continue
			}
			d.published = append(d.published, w.key)
			if err := w.publish(); err != nil {
				return err
			}
		}
		if err := d.Sync(); err != nil {
			return err
		}
	}
	return nil
}

// supersede deletes the old objects, and says that the folder is whole.
func (d *Folder) supersede(ctx context.Context, old map[string]fs.DirEntry) error {
	for _, key := range d.published {
		for ; len(key) > len(d.key); key = parentOf(key) {
			delete(old, strings.TrimPrefix(key, below(d.key)))
		}
	}
	var files, folders []string
	for _, name := range slices.Sorted(maps.Keys(old)) {
		switch e := old[name].(Info); {
		case e.Folder:
			folders = append(folders, e.Key+"/")
		case e.Bytes == 0 && d.rules.Replaceable(Info{Key: name, Folder: true}):
			folders = append(folders, e.Key)
		default:
			files = append(files, e.Key)
		}
	}
	if err := d.deleteAll(ctx, files); err != nil {
		return err
	}
	for _, key := range slices.Backward(folders) {
		_ = d.store.Delete(ctx, key) // it has no rows, unless another writer has added them
	}
	if d.rules.Replaceable(Info{Key: success}) {
		if err := d.put(ctx, success, "", false); err != nil {
			return err
		}
	}
	return d.store.Delete(ctx, d.keyOf(Marker))
}

// deleteAll takes the indexes first, so that none names a file that is gone.
func (d *Folder) deleteAll(ctx context.Context, keys []string) error {
	for _, indexes := range []bool{true, false} {
		some := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return d.rules.IsIndex(key) != indexes })
		err := parallel.Each(len(some), d.store.Traits().Requests, func(i int) error { return d.store.Delete(ctx, some[i]) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Discard undoes all that it can. Its error tells what is left in the store.
func (d *Folder) Discard() error {
	d.fail(fs.ErrClosed)
	d.committing.Lock()
	defer d.committing.Unlock()
	return d.discard(func(ctx context.Context) error {
		if d.claim == "" || d.isFinal {
			return nil
		}
		if err := d.undo(ctx); err != nil {
			return fmt.Errorf("%s may be left in the folder, with some new files; write the folder again: %v", Marker, err)
		}
		return nil
	})
}

func (d *Folder) undo(ctx context.Context) error {
	if err := d.deleteAll(ctx, d.published); err != nil {
		return err
	}
	err := d.checkMarker(ctx)
	if err == errOvertaken || d.wasMarked { // the folder is not whole, or not ours to judge
		return nil
	}
	if err == nil && d.wasWhole {
		err = d.put(ctx, success, "", false)
	}
	if err != nil {
		return err
	}
	return d.store.Delete(ctx, d.keyOf(Marker))
}
