package beamio

import (
	"cmp"
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Read returns the rows of a file, a folder or a glob, as a PCollection of T in no order. Fields
// choose columns as for [columnar.Rows].
//
// Of q it takes Columns, Where and Concurrency, whose default is 1 here, and refuses the rest. The
// table is listed when the pipeline runs. If a worker then finds it changed, the pipeline fails.
func Read[T any](s beam.Scope, path string, q columnar.Query) (beam.PCollection, error) {
	_, err := codecOf(reflect.TypeFor[T]())
	if err := cmp.Or(err, checkPath(path), q.Where.Err()); err != nil {
		return beam.PCollection{}, err
	}
	from := source{Path: path, Columns: q.Columns, Where: q.Where.String(), Concurrency: max(q.Concurrency, 1)}
	switch {
	case q.Offset != 0 || q.Limit != 0 || q.Splits != nil || q.Stats != nil:
		return beam.PCollection{}, fault.Unsupported("a pipeline's query cannot have Offset, Limit, Splits or Stats")
	case !utf8.ValidString(from.Where + strings.Join(q.Columns, ",")): // Beam sends them as JSON
		return beam.PCollection{}, fault.Unsupported("the query has text that is not UTF-8; give such a value as []byte")
	}
	s = s.Scope("colophon.Read")
	spans := beam.ParDo(s, &planFn[T]{from}, beam.Impulse(s))
	return beam.ParDo(s, &readFn[T]{from}, spans), nil
}

// A source is what Read puts into the pipeline.
type source struct {
	Path        string
	Columns     []string
	Where       string
	Concurrency int
}

func (s source) query() columnar.Query {
	return columnar.Query{Columns: s.Columns, Where: columnar.Where(s.Where), Concurrency: s.Concurrency}
}

// A span is a run of a table's splits, and the element of the splittable DoFn. A restriction is a
// range of positions in Rows.
type span struct {
	Plan   string  // tells this reading of the table from all others
	Digest string  // of the table as it was planned
	First  int     // among the table's splits
	Rows   []int64 // of each split
}

const (
	// spanSplits keeps a span small, since Beam copies it for each restriction.
	spanSplits = 256
	// restrictionRows is the size up to which small splits start in one restriction.
	restrictionRows = 100_000
)

func init() { beam.RegisterType(reflect.TypeFor[span]()) }

// planFn lists the table's splits.
type planFn[T any] struct{ Source source }

func (f *planFn[T]) ProcessElement(ctx context.Context, _ []byte, emit func(span)) error {
	t, err := openSnapshot[T](ctx, f.Source)
	if err != nil {
		return err
	}
	defer t.Close()
	next := span{Plan: rand.Text(), Digest: t.digest}
	for splits := range slices.Chunk(t.splits, spanSplits) {
		next.Rows = make([]int64, len(splits))
		for i, split := range splits {
			next.Rows[i] = split.Rows
		}
		emit(next)
		next.First += len(splits)
	}
	return nil
}

// readFn is the splittable DoFn.
type readFn[T any] struct{ Source source }

func (*readFn[T]) CreateInitialRestriction(s span) offsetrange.Restriction {
	return offsetrange.Restriction{End: int64(len(s.Rows))}
}

func (*readFn[T]) SplitRestriction(s span, r offsetrange.Restriction) (parts []offsetrange.Restriction) {
	var rows int64
	for i := r.Start; i < r.End; i++ {
		rows += s.Rows[i]
		if rows >= restrictionRows || i == r.End-1 {
			parts = append(parts, offsetrange.Restriction{Start: r.Start, End: i + 1})
			r.Start = i + 1
			rows = 0
		}
	}
	return parts
}

// RestrictionSize is in rows, before the filter.
func (*readFn[T]) RestrictionSize(s span, r offsetrange.Restriction) (size float64) {
	for i := r.Start; i < r.End; i++ {
		size += float64(s.Rows[i])
	}
	return size
}

func (*readFn[T]) CreateTracker(r offsetrange.Restriction) *sdf.LockRTracker {
	return sdf.NewLockRTracker(offsetrange.NewTracker(r))
}

// ProcessElement claims one split at a time, so the runner can give the rest to another worker.
func (f *readFn[T]) ProcessElement(ctx context.Context, tracker *sdf.LockRTracker, s span, emit func(T)) error {
	t, release, err := borrow(s.Plan, func() (*snapshot, error) {
		return openSnapshot[T](context.WithoutCancel(ctx), f.Source) // for other bundles too
	})
	if err != nil {
		return err
	}
	defer release()
	if t.digest != s.Digest {
		return fault.InFile(fault.Schema("the table has changed since it was split"), f.Source.Path)
	}
	q := f.Source.query()
	q.Stats = new(columnar.Stats)
	for i := tracker.GetRestriction().(offsetrange.Restriction).Start; tracker.TryClaim(i); i++ {
		split := t.splits[s.First+int(i)]
		for row, err := range columnar.Rows[T](ctx, t.Table, q.Within([]columnar.Split{split})) {
			if err != nil {
				return err
			}
			emit(row)
		}
	}
	bytesRead.Inc(ctx, q.Stats.BytesRead)
	groupsRead.Inc(ctx, q.Stats.GroupsRead)
	rowsReturned.Inc(ctx, q.Stats.RowsReturned)
	return nil
}

var (
	bytesRead    = beam.NewCounter("colophon", "bytes_read")
	groupsRead   = beam.NewCounter("colophon", "groups_read")
	rowsReturned = beam.NewCounter("colophon", "rows_returned")
)
