package compact_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func TestAReaderGivesEveryStructHoweverTheStreamIsCut(t *testing.T) {
	for _, p := range protocols {
		var want []compact.Struct
		var stream []byte
		for seed := range 60 {
			want = append(want, thrifttest.Random(seed, new(every.Every)))
			stream = must.Get(p.Append(stream, want[seed]))
			if p == compact.JSON && seed%2 == 1 {
				stream = append(stream, "\r\n"...)
			}
		}
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader, iotest.TimeoutReader} {
			r := p.NewReader(cut(bytes.NewReader(stream)))
			var got []compact.Struct
			for {
				v := new(every.Every)
				err := r.Read(v)
				if err == io.EOF {
					break
				}
				if err != iotest.ErrTimeout {
					must.Succeed(t, err)
					got = append(got, v)
				}
			}
			if !slices.EqualFunc(got, want, thrifttest.Equal) {
				t.Errorf("%v: read %d structs of %d, or other ones", p, len(got), len(want))
			}
		}
	}
}

func TestAReaderWaitsForNothingBeyondAStruct(t *testing.T) {
	for _, p := range protocols {
		data := must.Get(p.Marshal(thrifttest.Random(3, new(every.Containers))))
		r := p.NewReader(io.MultiReader(iotest.OneByteReader(bytes.NewReader(data)), iotest.ErrReader(os.ErrClosed)))
		if first, second := r.Read(new(every.Containers)), r.Read(new(every.Containers)); first != nil || second != os.ErrClosed {
			t.Errorf("%v: %v, then %v", p, first, second)
		}
	}
}

func TestAReaderReportsBadStructs(t *testing.T) {
	for _, p := range protocols {
		good, bad := must.Get(p.Marshal(&every.Point{X: 1})), must.Get(p.Marshal(key(1)))
		stream := slices.Concat(good, bad, good, good[:len(good)-1])
		r := p.NewReader(bytes.NewReader(stream))
		var v every.Point
		must.Succeed(t, r.Read(&v))
		if e, ok := errors.AsType[*compact.Error](r.Read(&v)); !ok || e.Path != "Point.y" || e.Offset != len(good)+len(bad)-1 {
			t.Errorf("%v: the second struct gives %v", p, e)
		}
		must.Succeed(t, r.Read(&v))
		if err := r.Read(&v); !errors.Is(err, io.ErrUnexpectedEOF) || v.X != 0 {
			t.Errorf("%v: the cut struct gives %v, %v", p, v, err)
		}

		r = p.NewReader(bytes.NewReader(must.Get(p.Marshal(text(strings.Repeat("x", 1<<20))))))
		r.MaxSize = 1000
		if err := r.Read(new(every.Optionals)); !errors.Is(err, compact.ErrLimit) {
			t.Errorf("%v: a long struct gives %v", p, err)
		}
		nested := map[compact.Protocol]string{compact.Compact: "\x1c", compact.Binary: "\x0c\x00\x01", compact.JSON: `{"1":{"rec":`}[p]
		if err := p.NewReader(strings.NewReader(strings.Repeat(nested, 1000))).Read(new(every.Tree)); !errors.Is(err, compact.ErrLimit) {
			t.Errorf("%v: a deep struct gives %v", p, err)
		}
	}
	binary := must.Get(compact.Binary.Marshal(key(1)))
	if err := compact.Compact.NewReader(bytes.NewReader(binary)).Read(new(every.Key)); err == nil || !strings.HasSuffix(err.Error(), "in the binary protocol") {
		t.Errorf("a stream of another protocol gives %v", err)
	}
}
