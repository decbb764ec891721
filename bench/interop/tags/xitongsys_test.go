package tags

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/xitongsys/parquet-go/reader"
	"github.com/xitongsys/parquet-go/source"
	"github.com/xitongsys/parquet-go/types"
	"github.com/xitongsys/parquet-go/writer"

	"github.com/colophon/colophon/internal/testkit/must"
)

// A memoryFile is a source.ParquetFile that can only be read.
type memoryFile struct {
	*bytes.Reader
	io.WriteCloser
	data []byte
}

func (f memoryFile) Open(string) (source.ParquetFile, error) {
	return memoryFile{Reader: bytes.NewReader(f.data), data: f.data}, nil
}

func (memoryFile) Create(string) (source.ParquetFile, error) { return nil, errors.ErrUnsupported }

func xitongsys[T any]() peer[T] {
	return peer[T]{
		write: func(t *testing.T, rows []T) []byte {
			var out bytes.Buffer
			w := must.Get(writer.NewParquetWriterFromWriter(&out, new(T), 1))
			for _, row := range rows {
				must.Succeed(t, w.Write(row))
			}
			must.Succeed(t, w.WriteStop())
			return out.Bytes()
		},
		read: func(t *testing.T, file []byte) []T {
			r, err := reader.NewParquetReader(must.Get(memoryFile{data: file}.Open("")), new(T), 1)
			must.Succeed(t, err)
			rows := make([]T, r.GetNumRows())
			must.Succeed(t, r.Read(&rows))
			return rows
		},
	}
}

func TestXitongsysLeaves(t *testing.T) {
	type row struct {
		Flag     bool     `parquet:"name=flag, type=BOOLEAN"`
		ID       int64    `parquet:"type=INT64, name=id, fieldid=7, encoding=DELTA_BINARY_PACKED"`
		Float    float32  `parquet:"name=float, type=FLOAT, omitstats=true"`
		Double   *float64 `parquet:"name=double, type=DOUBLE, repetitiontype=OPTIONAL"`
		Int8     int32    `parquet:"name=int8, type=INT32, convertedtype=INT_8"`
		Uint16   int32    `parquet:"name=uint16, type=INT32, logicaltype=INTEGER, logicaltype.bitwidth=16, logicaltype.issigned=false"`
		Uint32   int32    `parquet:"name=uint32, type=INT32, convertedtype=UINT_32"`
		Uint64   int64    `parquet:"name=uint64, type=INT64, convertedtype=UINT_64"`
		Bytes    string   `parquet:"name=bytes, type=BYTE_ARRAY"`
		Fixed    string   `parquet:"name=fixed, type=FIXED_LEN_BYTE_ARRAY, length=2"`
		Text     string   `parquet:"name=text, type=BYTE_ARRAY, convertedtype=UTF8, encoding=PLAIN_DICTIONARY"`
		Maybe    *string  `parquet:"name=maybe, type=BYTE_ARRAY, logicaltype=STRING"`
		JSON     string   `parquet:"name=json, type=BYTE_ARRAY, convertedtype=JSON"`
		BSON     string   `parquet:"name=bson, type=BYTE_ARRAY, convertedtype=BSON"`
		UUID     string   `parquet:"name=uuid, type=FIXED_LEN_BYTE_ARRAY, length=16, logicaltype=UUID"`
		Interval string   `parquet:"name=interval, type=FIXED_LEN_BYTE_ARRAY, length=12, convertedtype=INTERVAL"`
		Day      int32    `parquet:"name=day, type=INT32, convertedtype=DATE"`
		Clock    int32    `parquet:"name=clock, type=INT32, convertedtype=TIME_MILLIS"`
		Nanos    int64    `parquet:"name=nanos, type=INT64, logicaltype=TIME, logicaltype.unit=NANOS, logicaltype.isadjustedtoutc=true"`
		Local    int64    `parquet:"name=local, type=INT64, convertedtype=TIMESTAMP_MILLIS"`
		Instant  int64    `parquet:"name=instant, type=INT64, convertedtype=TIMESTAMP_MICROS, isadjustedtoutc=true"`
		Legacy   string   `parquet:"name=legacy, type=INT96"`
		Price    int64    `parquet:"name=price, type=INT64, convertedtype=DECIMAL, scale=2, precision=9"`
		Small    int32    `parquet:"name=small, type=INT32, logicaltype=DECIMAL, logicaltype.precision=4, logicaltype.scale=1"`
		Packed   string   `parquet:"name=packed, type=FIXED_LEN_BYTE_ARRAY, length=5, convertedtype=DECIMAL, scale=2, precision=10"`
		Long     string   `parquet:"name=long, type=BYTE_ARRAY, convertedtype=DECIMAL, scale=2, precision=20"`
		Private  int
	}
	full := row{
		true, 1, 1.5, new(0.0), -128, 65535, -1, -1, "\xff", "ab", "é", new(""), "{}", "\x05\x00\x00\x00\x00", string(id[:]), "0123456789ab",
		19782, 1, 2, 3, 4, types.TimeToINT96(moment), 1999, -5, "\xff\xff\xff\xff\x9c", "\x01\x02", 0,
	}
	sparse := full
	sparse.Double, sparse.Maybe = nil, nil
	xitongsys[row]().agree(t, full, sparse)
}

func TestXitongsysNesting(t *testing.T) {
	type Stop struct {
		Name string `parquet:"name=name, type=BYTE_ARRAY, convertedtype=UTF8"`
	}
	type row struct {
		Stop     `parquet:"name=first"`
		Last     *Stop            `parquet:"name=last"`
		Stops    []Stop           `parquet:"name=stops, repetitiontype=REPEATED"`
		Days     []int32          `parquet:"name=days, type=INT32, convertedtype=DATE, repetitiontype=REPEATED"`
		List     []string         `parquet:"name=list, type=MAP, convertedtype=LIST, valuetype=BYTE_ARRAY, valueconvertedtype=UTF8, valuefieldid=2"`
		Maybe    *[]*int64        `parquet:"name=maybe, type=LIST, valuetype=INT64, valueconvertedtype=DECIMAL, valuescale=1, valueprecision=5"`
		Map      map[string]int64 `parquet:"name=map, type=MAP, keytype=FIXED_LEN_BYTE_ARRAY, keylength=1, valuetype=INT64, valueconvertedtype=TIMESTAMP_MILLIS, valueisadjustedtoutc=true"`
		Visitors map[int32]*Stop  `parquet:"name=visitors, type=MAP, keytype=INT32, keyconvertedtype=DATE"`
	}
	xitongsys[row]().agree(t,
		row{Stop{"a"}, &Stop{"z"}, []Stop{{"b"}, {"c"}}, []int32{1}, []string{"", "x"}, &[]*int64{nil, new(int64(15))}, map[string]int64{"k": 1}, map[int32]*Stop{1: {"v"}}},
		row{Stops: []Stop{}, Days: []int32{}, List: []string{}, Map: map[string]int64{}, Visitors: map[int32]*Stop{}},
	)
}
