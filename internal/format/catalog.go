package format

import (
	"context"
	"io/fs"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/memory"
)

// A Catalog is a way for a folder to say which of its files are a table's. Package
// table lists them all, and asks each in turn.
type Catalog interface {
	// Claims reports whether a folder with these entries is one of the catalog's.
	Claims(dir Folder, entries []fs.DirEntry) bool

	// Encloses is asked of each folder above a path that is opened, and reports whether
	// the catalog decides what is live there. It should be cheap: entries is nil unless
	// the path is a file of that very folder.
	Encloses(dir Folder, entries []fs.DirEntry) bool

	// List returns what is live in a folder that it claims or that encloses, in reading
	// order. The File of an error is a path in dir, or empty for dir itself.
	List(ctx context.Context, dir Folder, entries []fs.DirEntry) ([]Entry, error)

	// Role tells from a file's name what it is to the catalog.
	Role(name string) Role
}

// A Role is what a file is to a catalog.
type Role uint8

// The roles.
const (
	Unrelated Role = iota
	Data           // the catalog has a say even if the file is named alone
	Record         // one of the catalog's own, which a glob passes over
)

// A Folder is a folder of any file system, for as long as its table is open. It refuses
// a name that leads out of it, so a catalog may pass on those that it has read.
type Folder interface {
	fs.FS

	// Name is the last step of its path.
	Name() string

	// Budget is for the metadata of all the folder's files.
	Budget() *memory.Budget

	// Read lends use the bytes of a file, and adds the file's name to its error.
	Read(ctx context.Context, name string, use func(*Env) error) error
}

// An Entry is a file of a table, or a folder that is to be listed in its turn.
type Entry struct {
	Path       string // in the catalog's folder, separated by slashes
	MayBeOther bool   // a file here or below that no driver knows is passed over
	IsFile     bool   // it is known to be a regular file, which saves asking

	// File is the metadata, if the catalog has it. Otherwise a driver reads that.
	File File
	// These may be set with File. Deleted is nil, or has the dead rows of each group.
	Info    fs.FileInfo
	Deleted []Ranges
	Digest  uint64 // a hash of File, which is the same for every copy

	// Schema, if it has fields, is the table's. File has those that it stores under
	// the same names, to be cast if need be. The others read as their Defaults, or as null.
	Schema   column.Schema
	Defaults map[string]*column.Vector // of one slot each, by the column's name
}
