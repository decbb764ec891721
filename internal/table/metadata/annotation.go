package metadata

import (
	"cmp"
	"fmt"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// defaultCRS is longitude and latitude on WGS 84.
const defaultCRS = "OGC:CRS84"

var noAnnotation parquet.LogicalType

func logicalType(t *column.Type) *parquet.LogicalType {
	if e, ok := t.Origin.(*parquet.SchemaElement); ok && e.LogicalType != nil {
		return e.LogicalType
	}
	return &noAnnotation
}

// crsOf returns the reference system that a type's annotation names, if any.
func crsOf(t *column.Type) string {
	switch l := logicalType(t); {
	case t.Kind == column.Geometry && l.Geometry != nil:
		return l.Geometry.CRS.Value
	case t.Kind == column.Geography && l.Geography != nil:
		return l.Geography.CRS.Value
	}
	return ""
}

// crsName returns the same name for the usual spellings of one reference system,
// which is a string or decoded PROJJSON.
func crsName(crs any) string {
	name, isText := crs.(string)
	if d := parseDocument(name); d != nil {
		return crsName(d.object)
	}
	definition, _ := crs.(object)
	if id := member[object](definition, "id"); id != nil {
		name = fmt.Sprint(id["authority"], ":", id["code"])
	} else if !isText {
		name = encode(crs)
	}
	// Well-known binary has longitude first, whatever the system's own order of axes.
	if name == "" || name == "EPSG:4326" {
		return defaultCRS
	}
	return name
}

// annotation describes what a type's Parquet annotation says beyond its kind. It
// returns "" if that is nothing, or only the defaults.
func annotation(t *column.Type) string {
	l := logicalType(t)
	switch t.Kind {
	case column.Struct:
		if l.Variant != nil {
			return fmt.Sprint("a VARIANT of version ", cmp.Or(l.Variant.SpecificationVersion.Value, 1))
		}
		if l != &noAnnotation {
			return fmt.Sprint("annotated as ", l)
		}
	case column.Geometry, column.Geography:
		crs := crsName(crsOf(t))
		if l.Geography != nil && l.Geography.Algorithm.Value != parquet.EdgeInterpolationAlgorithmSpherical {
			return fmt.Sprintf("in %s with %v edges", crs, l.Geography.Algorithm.Value)
		}
		if crs != defaultCRS {
			return "in " + crs
		}
	}
	return ""
}

// CheckAnnotations fails if values of two types of one kind cannot share a column,
// because their VARIANT, GEOMETRY or GEOGRAPHY annotations differ. It does not look
// at the annotations of their fields.
func CheckAnnotations(here, other *column.Type) error {
	if ours, theirs := annotation(here), annotation(other); ours != theirs {
		plain := "in " + defaultCRS
		if here.Kind == column.Struct {
			plain = "a plain struct"
		}
		return fault.Schema("the column is %.200s here, but %.200s", cmp.Or(ours, plain), cmp.Or(theirs, plain))
	}
	return nil
}

// CheckVariants refuses a variant in a format that would keep only its bytes.
func (m *Merger) CheckVariants() error {
	for n := range colpath.Walk(m.out.Schema) {
		if m.out.Bare && n.Type.IsVariant() {
			return m.out.refuse(n.Path, "the column is a VARIANT, which the output's format has only as a struct of bytes")
		}
	}
	return nil
}

// checkAnnotations refuses an input whose annotations the output would change or lose.
func (c *claims) checkAnnotations(in *input) error {
	for n := range colpath.Walk(in.schema) {
		out, wanted := c.nodes[n.Key]
		if !wanted || out.Type.Kind != n.Type.Kind {
			continue
		}
		if said := annotation(&n.Type); c.Bare && said != "" {
			return c.refuse(n.Path, "the column is %.200s, which the output's format cannot say", said)
		}
		err := CheckAnnotations(&n.Type, &out.Type)
		switch {
		case err == nil || c.Bare:
		case n.Type.Kind == column.Struct && annotation(&out.Type) == "":
			err = c.refuse(n.Path, "the column is %s here, but is a plain struct in another input or in the output", annotation(&n.Type))
			if err != nil {
				return err
			}
		case !c.Lossy || annotation(&out.Type) != "":
			return fault.InColumn(fault.Schema("%w in the output", err), n.Path)
		}
	}
	return nil
}
