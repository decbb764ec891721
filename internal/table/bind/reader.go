package bind

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A Reader turns batches into values of T that own their memory.
type Reader[T any] struct {
	fill filler
	rows []T
	root column.Vector
}

// NewReader binds T to the schema of the batches to come. If partial, the fields
// that the schema lacks stay zero.
func NewReader[T any](s column.Schema, partial bool) (*Reader[T], error) {
	return newReader[T](s, decoder{partial: partial, maxDictionary: math.MaxInt64})
}

// NewAheadReader is NewReader for one of the many that a scan has for [Reader.ReadAhead].
func NewAheadReader[T any](s column.Schema, partial bool) (*Reader[T], error) {
	return newReader[T](s, decoder{partial: partial, maxDictionary: smallDictionary})
}

func newReader[T any](s column.Schema, d decoder) (*Reader[T], error) {
	t, root := reflect.TypeFor[T](), rootSite(s)
	fill, err := d.compile(t, root)
	return &Reader[T]{fill: fill, root: column.Vector{Type: &root.Type}}, err
}

// Read returns at least one of b's rows, starting at from, in a slice that the
// next call reuses. An error belongs to the row after those returned, of which
// there may then be none.
func (r *Reader[T]) Read(b *column.Batch, from int) (rows []T, err error) {
	n := min(b.Len-from, runLength(reflect.TypeFor[T]()))
	mayExpand := mostExpansion(b.Columns) > maxRunExpansion
	for n > 1 && mayExpand && expansion(b.Columns, from, from+n) > maxRunExpansion {
		n /= 2
	}
	r.reserve(n)
	n, err = r.read(r.rows[:n], b, from)
	return r.rows[:n], err
}

// ReadAhead is Read for as many of b's first rows as come before an error, and are worth
// holding. Their dictionary codes stand for at most room bytes.
func (r *Reader[T]) ReadAhead(b *column.Batch, room int64) []T {
	const mostRuns = 64
	run := runLength(reflect.TypeFor[T]())
	all := min(b.Len, mostRuns*run)
	r.reserve(all)
	for done := 0; done < all; done += run {
		end := min(done+run, all)
		room -= expansion(b.Columns, done, end)
		if room < 0 {
			return r.rows[:done]
		}
		if n, err := r.read(r.rows[done:end], b, done); err != nil {
			return r.rows[:done+n]
		}
	}
	return r.rows[:all]
}

func (r *Reader[T]) reserve(n int) {
	if n > len(r.rows) {
		r.rows = make([]T, n)
	}
}

// read returns how many rows it filled before an error.
func (r *Reader[T]) read(rows []T, b *column.Batch, from int) (n int, err error) {
	r.root.Len, r.root.Children = b.Len, b.Columns
	for n = len(rows); n > 0; {
		m := r.fill(rowsOf(rows[:n]), &r.root, from, nil)
		if m == nil {
			break
		}
		n, err = m.slot-from, m.err // a later column may fail at an earlier row
	}
	return n, err
}

// Columns returns the paths of the columns of s to read into values of t: those
// chosen, or if that is nil, those that t holds. Nil means all.
func Columns(t reflect.Type, s column.Schema, chosen []string) ([]string, error) {
	if isObject(t) {
		return chosen, nil
	}
	root := rootSite(s)
	if _, err := (decoder{}).compile(t, root); err != nil || chosen != nil || !isRecord(unwrap(t)) {
		return chosen, err
	}
	return appendPaths([]string{}, t, root, ""), nil
}

// appendPaths is given only a type that compiles for s.
func appendPaths(paths []string, t reflect.Type, s site, path string) []string {
	step := func(i int) string {
		return strings.TrimPrefix(path+`."`+strings.ReplaceAll(s.Type.Fields[i].Name, `"`, `""`)+`"`, ".")
	}
	start := len(paths)
	t = unwrap(t)
	switch {
	case isAny(t), s.isVariant(), s.goesAsVariant(t), !vec.Nested(&s.Type):
	case s.Type.Kind == column.List:
		return appendPaths(paths, t.Elem(), s.child(0), path)
	case s.Type.Kind == column.Map && t.Kind() == reflect.Map:
		return appendPaths(append(paths, step(0)), t.Elem(), s.child(1), step(1))
	case s.Type.Kind == column.Struct && t.Kind() == reflect.Struct:
		pairs, _ := pairFields(t, s, false)
		for _, p := range pairs {
			paths = appendPaths(paths, p.field.typ, p.site, step(p.member))
		}
	}
	if len(paths) == start && path != "" {
		paths = append(paths, path)
	}
	return paths
}

// KeyType returns the type that a partition key is to be read as, into values of t. The type
// in key is a guess from the names of folders, and the Go field knows better: tenant=12 may
// be a string, and hour=09 a number. It returns nil if the guess will do.
func KeyType(t reflect.Type, s column.Schema, key int) *column.Type {
	t = unwrap(t)
	if !isRecord(t) {
		return nil
	}
	pairs, _ := pairFields(t, rootSite(s), true)
	i := slices.IndexFunc(pairs, func(p pair) bool { return p.member == key })
	if i < 0 {
		return nil
	}
	p := pairs[i]
	own, err := deriveField(p.field.typ, p.field.tag, "", nil)
	if err != nil || vec.Nested(&own.Type) || own.Type.Equal(p.site.Type) {
		return nil
	}
	if _, err := (decoder{}).compile(p.field.typ, p.site); err == nil && !holdsBytes(&own.Type) {
		return nil
	}
	return &own.Type
}
