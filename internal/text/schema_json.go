package text

import (
	"bytes"
	"encoding/json"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A jsonField is a field as "colophon schema --json" prints it.
type jsonField struct {
	Name      string      `json:"name"`
	Type      string      `json:"type"` // as schema text has it
	Kind      string      `json:"kind"`
	Nullable  bool        `json:"nullable"`
	ID        *int32      `json:"id,omitempty"`
	Precision int         `json:"precision,omitempty"`
	Scale     *int        `json:"scale,omitempty"`
	Length    int         `json:"length,omitempty"`
	Unit      string      `json:"unit,omitempty"`
	UTC       *bool       `json:"utc,omitempty"`
	Fields    []jsonField `json:"fields,omitempty"`
}

// SchemaJSON returns an array with an object for each column. It has no control characters.
func SchemaJSON(s column.Schema) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(jsonFields(s.Fields)) // these types cannot fail
	return AppendPrintable(nil, bytes.TrimSpace(b.Bytes()))
}

func jsonFields(fields []column.Field) []jsonField {
	all := []jsonField{}
	for _, f := range fields {
		t := f.Type
		j := jsonField{Name: f.Name, Type: t.String(), Kind: t.Kind.String(), Nullable: f.Nullable, Fields: jsonFields(t.Fields)}
		if f.HasID {
			j.ID = &f.ID
		}
		switch t.Kind {
		case column.Decimal:
			j.Precision, j.Scale = t.Precision, &t.Scale
		case column.FixedBinary:
			j.Length = t.Length
		case column.Time, column.Timestamp:
			j.Unit, j.UTC = t.Unit.String(), &t.UTC
		}
		if d := vec.DurationOf(&t); d != 0 {
			j.Unit = d.Unit()
		}
		all = append(all, j)
	}
	return all
}
