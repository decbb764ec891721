package beamio

import (
	"database/sql"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/must"
)

type point struct {
	X     float32
	Label *string
}

type audit struct{ By string }

type everyday struct {
	audit
	ID       uint64
	Small    int8
	Ratio    float64
	At       time.Time
	Ended    *time.Time
	Day      time.Time `column:"day,date"`
	Took     time.Duration
	Price    big.Rat  `column:"price,decimal(30, 4)"`
	Rebate   *big.Rat `column:"rebate,decimal(9, 2)"`
	Text     string   `column:"text,decimal(9, 2)"`
	Count    *int32
	Blob     []byte
	Digest   [4]byte
	Where    point
	Maybe    *point
	Route    []point
	Grid     [][]int32
	Gaps     []*int64
	Tags     map[string][]string
	Address  netip.Addr
	Nick     sql.NullString
	Optional compact.Optional[int64]
}

type (
	day   time.Time
	clock struct {
		time.Time
		Note string
	}
	times struct {
		All   []time.Time
		Day   day
		Clock clock
		Zero  float64
		Set   map[int]struct{}
	}
)

type (
	withAny     struct{ Inner struct{ Value any } }
	withPrivate struct {
		time.Time
		secret int
	}
	withItself struct{ Next *withItself }
)

func init() {
	Register[everyday]()
	Register[times]()
	Register[withAny]()
	Register[withPrivate]()
	Register[withItself]()
	Register[map[string]any]()
}

func everydayRows() []everyday {
	at := time.Date(2025, 3, 1, 7, 45, 0, 123e6, time.UTC)
	return []everyday{{
		audit: audit{"me"}, ID: math.MaxUint64, Small: -128, Ratio: math.Inf(-1), At: at, Ended: new(at.AddDate(9000, 0, 0)),
		Day: time.Date(1815, 6, 18, 0, 0, 0, 0, time.UTC), Took: -time.Nanosecond,
		Price: *big.NewRat(math.MaxInt64, 16), Rebate: big.NewRat(-1, 4), Text: "12.30", Count: new(int32(0)),
		Blob: []byte{0, 0xff}, Digest: [4]byte{1, 2, 3, 4}, Where: point{0.1, new("")}, Maybe: new(point), Route: []point{{1, nil}},
		Grid: [][]int32{nil, {}, {1}}, Gaps: []*int64{nil, new(int64(0))}, Tags: map[string][]string{"nil": nil, "none": {}, "": {"ø"}},
		Address: netip.MustParseAddr("::1"), Nick: sql.NullString{Valid: true}, Optional: compact.Optional[int64]{Valid: true},
	}, {
		Price: *big.NewRat(1, 2), Text: "0.00", At: at, Day: at.Truncate(24 * time.Hour), Blob: []byte{}, Route: []point{}, Tags: map[string][]string{},
	}}
}

// The rows pass through the coder, a shard, a file, a read and a shuffle.
func TestEverydayValuesAreKept(t *testing.T) {
	for _, format := range formats {
		for _, want := range everydayRows() {
			path := newPlace(t, "disk").path
			must.Get(runWrite(t, path, []everyday{want}, columnar.WriterOptions{Format: format}))
			got, _, err := runRead[everyday](t, path, columnar.Query{})
			must.Succeed(t, err)
			if len(got) != 1 || !reflect.DeepEqual(got[0], want) {
				t.Errorf("%v:\n got %+v\nwant %+v", format, got, want)
			}
		}
	}
}

func TestTimesKeepTheirInstantAndClock(t *testing.T) {
	want := times{Day: day(time.Unix(86400, 0).UTC()), Clock: clock{time.Unix(1, 2).UTC(), "kept"}, Zero: math.Copysign(0, -1), Set: map[int]struct{}{1: {}}}
	want.All = []time.Time{
		{}, time.Unix(1e9, 1), time.Date(-300, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC),
		time.Date(1880, 1, 1, 0, 0, 0, 0, time.FixedZone("LMT", 1172)), time.Date(2025, 3, 1, 23, 30, 0, 0, time.FixedZone("", -5*3600)),
	}
	got, _, err := run[times](t, func(s beam.Scope) beam.PCollection { return beam.Create(s, want) })
	must.Succeed(t, err)
	if !reflect.DeepEqual(got, []times{want}) || !math.Signbit(got[0].Zero) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTypesThatWouldChangeAreRefused(t *testing.T) {
	checkRefused[withAny](t, "beamio.withAny.Inner.Value cannot pass through a pipeline")
	checkRefused[withItself](t, "contains itself")
	checkRefused[map[string]any](t, "named struct type")
	_ = withPrivate{secret: 1}
	checkRefused[withPrivate](t, "secret is not exported")
}

func checkRefused[T any](t *testing.T, want string) {
	_, s := beam.NewPipelineWithRoot()
	_, err := Read[T](s, "table", columnar.Query{})
	checkError(t, err, want)
	_, err = Write[T](s, "table", beam.PCollection{}, nil)
	checkError(t, err, want)
}

func TestEqualRowsHaveEqualBytes(t *testing.T) {
	typ := reflect.TypeFor[everyday]()
	want := must.Get(encodeElement(typ, everydayRows()[0]))
	for range 20 {
		if got := must.Get(encodeElement(typ, everydayRows()[0])); string(got) != string(want) {
			t.Fatal("the bytes differ")
		}
	}
	for n := range want {
		if _, err := decodeElement(typ, want[:n]); err == nil {
			t.Errorf("the first %d bytes give a row", n)
		}
	}
}
