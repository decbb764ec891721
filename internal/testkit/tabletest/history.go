package tabletest

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/vec"
)

// A History is a partitioned table whose schema has evolved, and a plain model of it.
type History struct {
	Schema column.Schema // random columns, then id, dead, and the keys p and q
	Live   *column.Batch // in the order of the files
}

// historyShape has the types that both formats store unchanged.
var historyShape = randtable.Options{Depth: 2, Tame: true, Kinds: []column.Kind{
	column.Bool, column.Int16, column.Int32, column.Int64, column.Float32, column.Decimal, column.Date, column.Timestamp, column.String,
}}

// WriteHistory writes a random table to dir. Some partitions are CarbonData, with the rows
// in which dead is true deleted. It writes all the rows to twin too, as Parquet alone.
// Each batch passes through adjust first.
func WriteHistory(t testing.TB, r *rand.Rand, dir, twin string, adjust func([]column.Vector)) History {
	oldest := randtable.Schema(r, historyShape).Fields
	newest := evolve(r, oldest, 1, 0)
	common := Schema(t, "id: int64, dead: bool").Fields
	h := History{Schema: column.Schema{Fields: slices.Concat(newest, common, Schema(t, "p: int64, q: string").Fields)}}
	h.Live = column.NewBatch(h.Schema)
	files := 2 + r.IntN(4)
	for p := range files {
		fields := evolve(r, oldest, 0.5, 0.2)
		if p == 0 { // which settles the order of the columns
			fields = evolve(r, oldest, 0, 0)
		} else if p == files-1 {
			fields = newest
		}
		s := column.Schema{Fields: slices.Concat(fields, common)}
		b := randtable.Batch(r, s, 1+r.IntN(600), historyShape)
		adjust(b.Columns)
		q := r.IntN(3)
		folder := fmt.Sprintf("p=%d/q=%s", p, []string{"a%2Fb", "z", "__HIVE_DEFAULT_PARTITION__"}[q])
		if p == 0 {
			q, folder = 1, "p=0/q=z" // so that q is a string
		}
		isCarbon := r.IntN(2) == 0 && !slices.ContainsFunc(fields, hasMicros)
		deadShare := 0.0
		if isCarbon {
			deadShare = []float64{0, 0.05, 0.9, 1}[r.IntN(4)]
		}
		ids, dead := &b.Columns[len(fields)], &b.Columns[len(fields)+1]
		ids.Reset(ids.Type)
		dead.Reset(dead.Type)
		for i := range b.Len {
			column.Append(ids, int64(1000*p+i))
			column.Append(dead, r.Float64() < deadShare)
			if !column.Values[bool](*dead)[i] {
				h.addRow(s, b, i, int64(p), []string{"a/b", "z", ""}[q])
			}
		}
		o, cut := RandomOptions(r, s, columnar.Parquet), r.IntN(b.Len)
		o.SortBy = nil
		Write(t, filepath.Join(twin, folder, "f.parquet"), s, b, o, cut)
		if isCarbon {
			Write(t, filepath.Join(dir, folder), s, b, &columnar.WriterOptions{Format: columnar.CarbonData}, cut)
			writeDelta(t, filepath.Join(dir, folder), column.Values[bool](*dead), cut)
		} else {
			Write(t, filepath.Join(dir, folder, "f.parquet"), s, b, o, cut)
		}
	}
	return h
}

func hasMicros(f column.Field) bool {
	return f.Type.Unit == column.Micros || slices.ContainsFunc(f.Type.Fields, hasMicros)
}

// evolve returns a version of the fields, with those chances that a leaf is widened and
// that a struct's member is left out.
func evolve(r *rand.Rand, fields []column.Field, widened, omitted float64) (out []column.Field) {
	for i, f := range fields {
		if i == 0 || r.Float64() >= omitted {
			out = append(out, evolveField(r, f, widened, omitted))
		}
	}
	return out
}

func evolveField(r *rand.Rand, f column.Field, widened, omitted float64) column.Field {
	t := &f.Type
	f.Nullable = true
	if t.Kind == column.Timestamp {
		t.Unit, t.UTC = column.Millis, true
	}
	switch {
	case t.Kind == column.Struct:
		t.Fields = evolve(r, t.Fields, widened, omitted)
	case vec.Nested(t):
		t.Fields = slices.Clone(t.Fields)
		last := &t.Fields[len(t.Fields)-1]
		*last = evolveField(r, *last, widened, omitted)
	case r.Float64() >= widened:
	case vec.IsInteger(t):
		t.Kind = column.Int64
	case t.Kind == column.Float32:
		t.Kind = column.Float64
	case t.Kind == column.Timestamp:
		t.Unit = column.Micros
	case t.Kind == column.Decimal && t.Precision <= 30:
		t.Precision += 5
		t.Scale += 2
	}
	return f
}

// addRow adds row i of a file to the model. An empty q is null.
func (h *History) addRow(s column.Schema, b *column.Batch, i int, p int64, q string) {
	keys := len(h.Schema.Fields) - 2
	appendMembers(h.Live.Columns[:keys], h.Schema.Fields, b.Columns, s.Fields, i)
	column.Append(&h.Live.Columns[keys], p)
	if q == "" {
		h.Live.Columns[keys+1].AppendNull()
	} else {
		h.Live.Columns[keys+1].AppendString(q)
	}
	h.Live.Len++
}

func appendMembers(dst []column.Vector, wanted []column.Field, src []column.Vector, stored []column.Field, i int) {
	for j := range dst {
		if at := (column.Schema{Fields: stored}).Index(wanted[j].Name); at >= 0 {
			appendWidened(&dst[j], &src[at], i)
		} else {
			dst[j].AppendNull()
		}
	}
}

// appendWidened adds slot i of src to a vector of the type that evolve makes of it.
func appendWidened(dst, src *column.Vector, i int) {
	switch value := randtable.Value(src, i); {
	case value == nil:
		dst.AppendNull()
	case dst.Type.Kind == column.Struct:
		appendMembers(dst.Children, dst.Type.Fields, src.Children, src.Type.Fields, i)
		dst.AppendNested()
	case vec.Nested(dst.Type):
		for j := src.Offsets[i]; j < src.Offsets[i+1]; j++ {
			appendMembers(dst.Children, dst.Type.Fields, src.Children, src.Type.Fields, int(j))
		}
		dst.AppendNested()
	case dst.Type.Equal(*src.Type):
		vec.AppendRange(dst, src, i, i+1, vec.Own)
	case dst.Type.Kind == column.Float64:
		column.Append(dst, float64(value.(float32)))
	case dst.Type.Kind == column.Timestamp:
		column.Append(dst, value.(int64)*1000)
	case dst.Type.Kind == column.Int64:
		column.Append(dst, reflect.ValueOf(value).Int())
	default:
		appendHundredfold(dst, value)
	}
}

func appendHundredfold(decimals *column.Vector, value any) {
	n := new(big.Int)
	if bytes, ok := value.(string); ok {
		vec.SetSigned(n, []byte(bytes))
	} else {
		n.SetInt64(value.(int64))
	}
	n.Mul(n, big.NewInt(100))
	if decimals.Type.Precision <= vec.MaxInt64Precision {
		column.Append(decimals, n.Int64())
	} else {
		decimals.AppendBytes(vec.AppendSigned(nil, n))
	}
}

// writeDelta deletes rows as CarbonData's SDK does, from a file whose second blocklet starts at cut.
func writeDelta(t testing.TB, folder string, dead []bool, cut int) {
	blocklets := map[string]any{}
	for _, flags := range [][]bool{dead[:cut], dead[cut:]} {
		rows := []int{}
		for row, isDead := range flags {
			if isDead {
				rows = append(rows, row)
			}
		}
		if id := fmt.Sprint(len(blocklets)); len(flags) > 0 {
			blocklets[id+"_0"] = map[string]any{"id": id, "pageId": 0, "deletedRows": rows}
		}
	}
	data := must.Get(filepath.Glob(filepath.Join(folder, "*.carbondata")))[0]
	delta := must.Get(json.Marshal(map[string]any{"blockletDetailsMap": blocklets}))
	must.Succeed(t, os.WriteFile(data[:strings.LastIndexByte(data, '-')]+"-1.deletedelta", delta, 0o666))
}
