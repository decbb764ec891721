// Package agg computes grouped counts, distinct counts, sums, minimums, maximums and
// averages from a table's batches.
//
// The table is cut into tasks by its row counts alone. Each task is aggregated in
// row order, and the tasks are merged in theirs, so that not even a sum of floats
// depends on the number of threads.
package agg

import (
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// An Expr is an aggregate function of a column, such as sum(fare.tip).
type Expr struct {
	function string
	path     string // "" for count(*)
}

var exprPattern = regexp.MustCompile(`(?is)^(count|sum|min|max|avg)\s*\(\s*(distinct\s+)?(\S.*?)\s*\)$`)

// countDistinct is the function of count(distinct x).
const countDistinct = "count of distinct values"

// ParseExpr reads count(*), count(distinct x), or count, sum, min, max or avg of a column's path.
func ParseExpr(s string) (Expr, error) {
	s = strings.TrimSpace(s)
	match := exprPattern.FindStringSubmatch(s)
	if match == nil {
		return Expr{}, fault.Schema("%q is not count(*), or count, sum, min, max or avg of one column", s)
	}
	t := Expr{function: strings.ToLower(match[1]), path: match[3]}
	distinct := match[2] != ""
	switch {
	case distinct && t.function != "count":
		return Expr{}, fault.Schema("%s: only count takes distinct", s)
	case distinct && t.path == "*":
		return Expr{}, fault.Schema("%s: distinct takes one column", s)
	case distinct:
		t.function = countDistinct
	case t.path == "*" && t.function != "count":
		return Expr{}, fault.Schema("%s: only count takes *", s)
	case t.path == "*":
		t.path = ""
	}
	return t, nil
}

// A plan is a query resolved against a table.
type plan struct {
	columns []string // to scan
	keys    []source
	inputs  []input
	outputs []output
}

// A source is a column, or a member of one, in the scan's batches.
type source struct {
	route []int
	field column.Field
}

func (s *source) in(b *column.Batch) *column.Vector {
	v := &b.Columns[s.route[0]]
	for _, i := range s.route[1:] {
		v = &v.Children[i]
	}
	return v
}

// An input is a source that aggregates are taken of.
type input struct {
	source
	folds []string // sum, min, max or countDistinct; each once
}

// An output is an aggregate, and where its state is.
type output struct {
	Expr
	input, fold int // -1 if it has none
}

func newPlan(t *scan.Table, by, texts []string) (*plan, error) {
	if len(by)+len(texts) == 0 {
		return nil, fault.Schema("there is nothing to group by, and no aggregate")
	}
	p := &plan{columns: append([]string{}, by...)}
	var exprs []Expr
	for _, text := range texts {
		expr, err := ParseExpr(text)
		if err != nil {
			return nil, err
		}
		exprs = append(exprs, expr)
		if expr.path != "" {
			p.columns = append(p.columns, expr.path)
		}
	}
	schema, err := t.Project(p.columns)
	if err != nil {
		return nil, err
	}
	for _, path := range p.columns { // a projection may turn a map into a list
		if _, err := find(t.Schema, path); err != nil {
			return nil, err
		}
	}
	for _, path := range by {
		key, err := find(schema, path)
		switch {
		case err != nil:
			return nil, err
		case vec.Nested(&key.field.Type):
			return nil, fault.InColumn(fault.Schema("rows cannot be grouped by a %v", key.field.Type.Kind), path)
		}
		p.keys = append(p.keys, key)
	}
	for _, expr := range exprs {
		if err := p.addExpr(schema, expr); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func find(schema column.Schema, path string) (source, error) {
	route, err := colpath.Find(schema, path)
	if err != nil {
		return source{}, err
	}
	field := schema.Fields[route[0]]
	for _, i := range route[1:] {
		if field.Type.Kind != column.Struct {
			return source{}, fault.InColumn(fault.Schema("aggregates cannot look inside a %v", field.Type.Kind), path)
		}
		field = field.Type.Fields[i]
	}
	return source{route, field}, nil
}

func (p *plan) addExpr(schema column.Schema, expr Expr) error {
	if expr.path == "" {
		p.outputs = append(p.outputs, output{expr, -1, -1})
		return nil
	}
	from, err := find(schema, expr.path)
	if err != nil {
		return err
	}
	o := output{expr, slices.IndexFunc(p.inputs, func(in input) bool { return slices.Equal(in.route, from.route) }), -1}
	if o.input < 0 {
		o.input, p.inputs = len(p.inputs), append(p.inputs, input{source: from})
	}
	if in, fold := &p.inputs[o.input], strings.Replace(expr.function, "avg", "sum", 1); fold != "count" {
		if newFold(fold, &from.field.Type) == nil {
			what := from.field.Type.String()
			if from.field.Type.IsVariant() {
				what = "variant" // how it is shredded may fill pages
			}
			return fault.InColumn(fault.Schema("a column of %s has no %s", what, expr.function), expr.path)
		}
		o.fold = slices.Index(in.folds, fold)
		if o.fold < 0 {
			o.fold, in.folds = len(in.folds), append(in.folds, fold)
		}
	}
	p.outputs = append(p.outputs, o)
	return nil
}
