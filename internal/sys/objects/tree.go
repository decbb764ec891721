package objects

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Tree is a store as a file system whose names are URLs. It asks for nothing twice, so one
// table sees one version of each object, and a walk costs few requests.
//
// Until the table is open, one goroutine uses it. After that only what has been listed is opened.
type Tree struct {
	ctx   context.Context
	store Store
	skip  func(name string) bool // folders that nobody walks

	mu    sync.Mutex
	nodes map[string]*node // by key
	err   error

	named string // see Expect
}

// A node is an object or a folder. Only the root and the folders that have been asked about can be absent.
type node struct {
	Info
	exists bool
	probed File

	children map[string]*node
	// If the folder is listed, children has all the names that start with prefix. If it is deep,
	// the folders below those are listed too.
	isListed, isDeep bool
	prefix           string
	// If its first page has been read, children has all the names before upTo.
	isPeeked bool
	upTo     string
	denied   bool // it may not be listed
}

// NewTree returns a tree that knows nothing yet.
func NewTree(ctx context.Context, s Store, skip func(name string) bool) *Tree {
	return &Tree{ctx: ctx, store: s, skip: skip, nodes: map[string]*node{"": {Info: Info{Folder: true}}}}
}

// Requests returns how many may be in flight.
func (t *Tree) Requests() int { return t.store.Traits().Requests }

func (t *Tree) keyOf(name string) string {
	return keyOf(strings.TrimPrefix(name, t.store.Traits().URL))
}

// Join is path.Join for a URL of the tree and the steps from there.
func (t *Tree) Join(steps ...string) string {
	return urlOf(t.store, keyOf(t.keyOf(steps[0]), path.Join(steps[1:]...)))
}

// Err returns the first failure of a request, other than a refusal. A caller that takes an error
// for "not there" must ask, or it could overlook a table's log.
func (t *Tree) Err() error { return t.err }

func (t *Tree) note(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !isAbsent(err) {
		t.err = cmp.Or(t.err, err)
	}
	return err
}

// Close closes the objects that were probed.
func (t *Tree) Close() {
	for _, n := range t.nodes {
		if n.probed != nil {
			n.probed.Close()
		}
	}
}

// Expect says that a user has given the name. It is then asked for even where its folder may not be listed.
func (t *Tree) Expect(name string) { t.named = t.keyOf(name) }

// Stat implements fs.StatFS. A folder that was not known is listed in depth, since a walk is sure to follow.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	n, err := t.resolve(t.keyOf(name))
	if err != nil {
		return nil, err
	}
	return n.Info, nil
}

// Lstat and ReadLink implement fs.ReadLinkFS, for a file system with no links.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) { return t.Stat(name) }
func (t *Tree) ReadLink(string) (string, error)        { return "", fs.ErrInvalid }

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	n, err := t.resolve(t.keyOf(name))
	switch {
	case err != nil:
		return nil, err
	case n.Folder:
		return &openFolder{info: n.Info, list: func() ([]fs.DirEntry, error) { return t.ReadDir(name) }}, nil
	case n.probed != nil:
		return newOpenFile(t.ctx, n.Info, sharedFile{n.probed}), nil
	}
	return newOpenFile(t.ctx, n.Info, t.store.Open(n.Info)), nil
}

// A sharedFile is closed with its tree.
type sharedFile struct{ File }

func (sharedFile) Close() error { return nil }

// ReadDir implements fs.ReadDirFS. After a [Tree.Load] with a prefix, it may lack the other names.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	key := t.keyOf(name)
	n, known := t.lookUp(key)
	switch {
	case known && n == nil:
		return nil, fs.ErrNotExist
	case known && !n.Folder:
		return nil, syscall.ENOTDIR
	case !known || !n.isListed:
		if err := t.list(key, "", false); err != nil {
			return nil, err
		}
	}
	n = t.nodes[key]
	if !n.exists {
		return nil, fs.ErrNotExist
	}
	var entries []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		if child := n.children[name]; child.exists {
			entries = append(entries, child.Info)
		}
	}
	return entries, nil
}

// Load lists the names in a folder that start with prefix, and if deep is set all that is below
// them. At the same time it does what [Tree.Peek] does.
func (t *Tree) Load(name, prefix string, deep bool) error {
	key := t.keyOf(name)
	if n := t.nodes[key]; n != nil && n.isListed && strings.HasPrefix(prefix, n.prefix) && (n.isDeep || !deep) {
		return nil
	}
	from := parentOf(key)
	if prefix != "" {
		from = key
	}
	return parallel.Each(2, 2, func(i int) error {
		if i == 0 {
			return t.list(key, prefix, deep)
		}
		if from != key || prefix != "" {
			t.peekFrom(from)
		}
		return nil
	})
}

// Peek reads the first page of a folder and of each above it, side by side. Most questions about
// the names in them then cost no request.
func (t *Tree) Peek(name string) { t.peekFrom(t.keyOf(name)) }

func (t *Tree) peekFrom(key string) {
	var folders []string
	t.mu.Lock()
	for more := true; more; key = parentOf(key) {
		if n := t.nodes[key]; n == nil || !n.isPeeked && !n.denied && (!n.isListed || n.prefix != "") {
			folders = append(folders, key)
		}
		more = key != ""
	}
	t.mu.Unlock()
	_ = parallel.Each(len(folders), t.Requests(), func(i int) error { return t.peek(folders[i]) }) // Err has it
}

func (t *Tree) peek(key string) error {
	page, err := t.store.List(t.ctx, Query{Prefix: below(key)})
	if err != nil && !isAbsent(err) {
		return t.note(fault.InFile(err, urlOf(t.store, key)))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.folder(key)
	n.denied = err != nil
	n.isPeeked = err == nil
	for _, e := range page.Entries {
		_ = t.add(e) // an odd key beside the table is none of its business
		n.upTo = strings.TrimPrefix(e.Key, below(key))
	}
	if err == nil && page.Next == "" && (!n.isListed || n.prefix != "") {
		n.isListed = true
		n.prefix = ""
		n.isDeep = false
	}
	return nil
}

func (t *Tree) list(key, prefix string, deep bool) (err error) {
	var entries []Info
	if deep {
		entries, err = listDeep(t.ctx, t.store, below(key)+prefix, t.skip)
	} else {
		entries, err = listPages(t.ctx, t.store, Query{Prefix: below(key) + prefix})
	}
	if err != nil {
		return t.note(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.folder(key)
	n.exists = n.exists || key == ""
	for _, e := range entries {
		if err := t.add(e); err != nil && !t.isSkipped(strings.TrimPrefix(e.Key, below(key))) {
			return err
		}
	}
	if !n.isListed || prefix == "" {
		n.isListed = true
		n.prefix = prefix
		n.isDeep = deep
	}
	for name, child := range n.children {
		if deep && strings.HasPrefix(name, prefix) {
			t.markDeep(child)
		}
	}
	return nil
}

// isSkipped reports whether a path leads through a name that nobody walks.
func (t *Tree) isSkipped(path string) bool {
	return t.skip == nil || slices.ContainsFunc(strings.Split(path, "/"), func(step string) bool { return step != "." && step != ".." && t.skip(step) })
}

func (t *Tree) markDeep(n *node) {
	if !n.Folder || t.store.Traits().RealFolders && t.skip(n.Name()) {
		return
	}
	n.isListed = true
	n.prefix = ""
	n.isDeep = true
	for _, child := range n.children {
		t.markDeep(child)
	}
}

// folder returns the node of a key that may be a folder's. It is called with t.mu held, as is add.
func (t *Tree) folder(key string) *node {
	n := t.nodes[key]
	if n == nil {
		n = &node{Info: Info{Key: key, Folder: true}}
		t.nodes[key] = n
		parent := t.folder(parentOf(key))
		if parent.children == nil {
			parent.children = map[string]*node{}
		}
		parent.children[n.Name()] = n
	}
	return n
}

// add keeps what was first heard of an object. A folder takes the place of an empty one, which is its marker.
func (t *Tree) add(e Info) error {
	if e.Key != "" && !fs.ValidPath(e.Key) || e.Key == "." {
		if e.Bytes == 0 {
			return nil
		}
		return fault.Unsupported("the key %q has a step that is empty, . or .., and so is no path; rename the object", e.Key)
	}
	n := t.folder(e.Key)
	switch {
	case e.Folder:
	case !n.exists:
		n.Info = e
		n.exists = true
		fallthrough
	case !n.Folder || e.Bytes == 0:
		n = t.nodes[parentOf(e.Key)]
	default:
		return clash(e.Key)
	}
	for ; ; n = t.nodes[parentOf(n.Key)] {
		switch {
		case n.Folder && n.exists:
			return nil
		case n.Bytes > 0:
			return clash(n.Key)
		}
		n.Info = Info{Key: n.Key, Folder: true}
		n.exists = true
	}
}

func clash(key string) error {
	return fault.Unsupported("%q is the key of both an object and a folder; rename one", key)
}

// lookUp answers from what is known. The node is nil if there is none.
func (t *Tree) lookUp(key string) (n *node, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := t.nodes[key]; n != nil && n.exists {
		return n, true
	}
	for ; key != ""; key = parentOf(key) {
		if n := t.nodes[key]; n != nil && n.exists {
			return nil, !n.Folder
		}
		parent, name := t.nodes[parentOf(key)], path.Base(key)
		if parent != nil && (parent.isListed && strings.HasPrefix(name, parent.prefix) || parent.isPeeked && name+"/" < parent.upTo) {
			return nil, true
		}
	}
	return nil, false
}

// resolve returns the node of a key that exists.
func (t *Tree) resolve(key string) (*node, error) {
	n, known := t.lookUp(key)
	if !known {
		if err := t.discover(key); err != nil {
			return nil, err
		}
		n, _ = t.lookUp(key)
	}
	if n == nil {
		return nil, fs.ErrNotExist
	}
	return n, nil
}

// discover asks first for what the name suggests, an object or a folder.
func (t *Tree) discover(key string) error {
	parent := t.nodes[parentOf(key)]
	switch {
	case key == "":
		return t.Load(urlOf(t.store, key), "", true)
	case key == t.named:
	case parent != nil && parent.denied:
		return fs.ErrPermission
	case parent != nil && parent.isPeeked: // a question about a folder that is too large to list
		info, file, err := find(t.ctx, t.store, key)
		return t.keep(info, file, err)
	}
	probe := func() error { return t.keep(t.store.Probe(t.ctx, key)) }
	list := func() error { return t.Load(urlOf(t.store, key), "", true) }
	first, second := list, probe
	if path.Ext(key) != "" && !strings.Contains(path.Base(key), "=") {
		first, second = probe, list
	}
	err := first()
	n, _ := t.lookUp(key)
	if err != nil && !isAbsent(err) || n != nil && (n.Folder || n.Bytes > 0) {
		return err
	}
	later := second()
	if n, _ := t.lookUp(key); n != nil && isAbsent(cmp.Or(later, fs.ErrNotExist)) {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) && isAbsent(later) {
		return err
	}
	return cmp.Or(later, err)
}

// keep notes the result of a probe.
func (t *Tree) keep(info Info, file File, err error) error {
	if err != nil {
		return t.note(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	err = t.add(info)
	if n := t.nodes[info.Key]; n.Info == info {
		n.probed = file
	}
	return err
}
