package compact_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

// formatTypes returns a value of every struct of both formats.
func formatTypes(t *testing.T) []compact.Struct {
	all := thrifttest.Within(
		new(parquet.FileMetaData), new(parquet.PageHeader), new(parquet.ColumnIndex), new(parquet.OffsetIndex),
		new(parquet.BloomFilterHeader), new(parquet.FileCryptoMetaData),
		new(carbondata.FileHeader), new(carbondata.FileFooter3), new(carbondata.FileFooter), new(carbondata.DataChunk3),
		new(carbondata.IndexHeader), new(carbondata.BlockIndex), new(carbondata.MergedBlockIndexHeader), new(carbondata.MergedBlockIndex),
		new(carbondata.BlockletHeader), new(carbondata.TableInfo), new(carbondata.ColumnDictionaryChunk))
	have := map[string]bool{}
	for _, v := range all {
		have[reflect.TypeOf(v).Elem().String()] = true
	}
	paths, _ := filepath.Glob("../gen/*/*_thrift.go")
	for _, path := range paths {
		code, _ := os.ReadFile(path)
		for _, m := range regexp.MustCompile(`(?m)^type ([A-Z]\w*) struct`).FindAllSubmatch(code, -1) {
			if name := filepath.Base(filepath.Dir(path)) + "." + string(m[1]); !have[name] {
				t.Errorf("%s is not among the types tested", name)
			}
		}
	}
	return all
}

func TestWarmDecodeAndAppendAllocateNothing(t *testing.T) {
	testmode.NeedExactAllocations(t)
	for _, zero := range formatTypes(t) {
		for seed := range 5 {
			v, into := thrifttest.Random(seed, zero), thrifttest.New(zero)
			data, err := compact.Marshal(v)
			if err != nil {
				t.Fatal(err)
			}
			var d compact.Decoder
			d.Decode(data, into)
			room := make([]byte, 0, len(data))
			decoding := testing.AllocsPerRun(3, func() { _, err = d.Decode(data, into) })
			appending := testing.AllocsPerRun(3, func() { room, _ = compact.Append(room[:0], v) })
			if err != nil || !thrifttest.Equal(v, into) || string(room) != string(data) || decoding+appending > 0 {
				t.Errorf("%T, seed %d: %v allocations to decode, %v to append, %v", v, seed, decoding, appending, err)
			}
		}
	}
}

func TestUnmarshalSizesItsMemoryByTheLastLikeMessage(t *testing.T) {
	testmode.NeedExactAllocations(t)
	unmarshal := func(chunks int) int {
		group := parquet.RowGroup{Columns: make([]parquet.ColumnChunk, chunks)}
		for i := range group.Columns {
			group.Columns[i].MetaData = new(parquet.ColumnMetaData)
		}
		data, err := compact.Marshal(&group)
		n := allocated(func() { err = compact.Unmarshal(data, &group) })
		if err != nil {
			t.Fatal(err)
		}
		return n - len(data)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that there is one pooled decoder
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	each := int(reflect.TypeFor[parquet.ColumnChunk]().Size() + reflect.TypeFor[parquet.ColumnMetaData]().Size())
	unmarshal(1000)
	if n := unmarshal(1200); n > 1200*each*21/20 {
		t.Errorf("1200 chunks of %d bytes take %d", each, n)
	}
	if n := unmarshal(1); n > 4*each {
		t.Errorf("one chunk of %d bytes takes %d after a large message", each, n)
	}
}
