package read_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
)

func TestSomeOrWrongKeysOnOtherWritersFiles(t *testing.T) {
	const (
		sealed   = "encrypt_columns_and_footer.parquet.encrypted"
		signed   = "encrypt_columns_plaintext_footer.parquet.encrypted"
		prefixed = "encrypt_columns_and_footer_aad.parquet.encrypted"
		supplied = "encrypt_columns_and_footer_disable_aad_storage.parquet.encrypted"
	)
	wrong := []byte("sixteen bad byte")
	noKeys := func(k *format.Keys) { *k = format.Keys{} }
	noFloatKey := func(k *format.Keys) { delete(k.Columns, "float_field") }
	all := corpus(t)
	for _, c := range []struct {
		file, column string
		change       func(k *format.Keys)
		kind         error
		says         string
	}{
		{sealed, "double_field", noFloatKey, nil, ""},
		{sealed, "int32_field", noFloatKey, nil, ""},
		{signed, "int32_field", noKeys, nil, ""},
		{sealed, "float_field", func(k *format.Keys) {
			stored := map[string][]byte{"kf": k.Footer, "kc2": k.Columns["float_field"]}
			*k = format.Keys{Lookup: func(id []byte) ([]byte, error) { return stored[string(id)], nil }}
		}, nil, ""},
		{sealed, "float_field", noFloatKey, fs.ErrPermission, "column float_field"},
		{signed, "float_field", noKeys, fs.ErrPermission, "column float_field"},
		{sealed, "int32_field", noKeys, fs.ErrPermission, "footer key"},
		{supplied, "int32_field", func(k *format.Keys) { k.AADPrefix = nil }, fs.ErrPermission, "AAD prefix"},
		{supplied, "int32_field", func(k *format.Keys) { k.AADPrefix = wrong }, fault.ErrCorrupt, "AAD prefix"},
		{prefixed, "int32_field", func(k *format.Keys) { k.AADPrefix = wrong }, fault.ErrCorrupt, "AAD prefix"},
		{sealed, "int32_field", func(k *format.Keys) { k.Footer = wrong }, fault.ErrCorrupt, "key"},
		{signed, "int32_field", func(k *format.Keys) { k.Footer = wrong }, fault.ErrCorrupt, "key"},
		{sealed, "float_field", func(k *format.Keys) { k.Columns["float_field"] = wrong }, fault.ErrCorrupt, "column float_field"},
	} {
		s := all[slices.IndexFunc(all, func(s sample) bool { return s.name == c.file })]
		q := scan.Query{Columns: []string{c.column}}
		want, _ := render(t, mustOpen(t, s.bytes(t), table.Options{Keys: s.keys}), q)
		keys := *s.keys
		keys.Columns = maps.Clone(keys.Columns)
		c.change(&keys)
		var got []byte
		d, err := open(t, s.bytes(t), table.Options{Keys: &keys})
		if err == nil {
			got, err = render(t, d, q)
		}
		if c.kind != nil {
			want = nil
		}
		if !errors.Is(err, c.kind) || !bytes.Equal(got, want) || err != nil && (!strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), string(wrong))) {
			t.Errorf("%s of %s: got %d bytes of rows and %v; want %v, saying %q", c.column, c.file, len(got), err, c.kind, c.says)
		}
	}
}
