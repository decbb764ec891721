package spill

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
)

func TestBlocksAreEncryptedAndChecked(t *testing.T) {
	b := column.NewBatch(column.Schema{Fields: []column.Field{{Name: "s", Type: column.Type{Kind: column.String}}}})
	for _, encrypt := range []bool{false, true} {
		b.Reset()
		b.Columns[0].AppendString("secret")
		b.Len = 1
		s := must.Get(Create(t.TempDir(), encrypt))
		defer s.Remove()
		must.Succeed(t, s.Write(b))
		stored := must.Get(io.ReadAll(io.NewSectionReader(s.f, 0, s.size)))
		if bytes.Contains(stored, []byte("secret")) == encrypt {
			t.Errorf("encrypt is %v, and so is the presence of plain text", encrypt)
		}
		var r Reader
		if next := must.Get(r.Read(s, b, 0)); next != s.Size() || string(b.Columns[0].Bytes(0)) != "secret" {
			t.Errorf("read %q up to %d", b.Columns[0].Bytes(0), next)
		}
		must.Get(s.f.WriteAt([]byte{^stored[20]}, 20))
		if _, err := r.Read(s, b, 0); !errors.Is(err, errDamaged) {
			t.Errorf("a changed byte gives %v", err)
		}
	}
}
