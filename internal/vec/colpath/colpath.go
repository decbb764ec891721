// Package colpath resolves dotted column paths against a schema. A list adds no
// step to a path, and a map has the steps key and value.
package colpath

import (
	"fmt"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Find returns the field indexes that lead from the top of s to the column with
// that path, list elements included. A top-level name may be written as it is;
// otherwise a step with a dot or a quote is written in double quotes, as in SQL.
func Find(s column.Schema, path string) ([]int, error) {
	if s.Index(path) >= 0 {
		return Resolve(s, []string{path})
	}
	steps, ok := Split(path)
	if !ok {
		return nil, fault.Schema("the quotes in the column path %s do not pair up", path)
	}
	return Resolve(s, steps)
}

// Resolve is Find for a path that is already split.
func Resolve(s column.Schema, steps []string) ([]int, error) {
	var route []int
	t := &column.Type{Kind: column.Struct, Fields: s.Fields}
	for n, step := range steps {
		for t.Kind == column.List {
			route, t = append(route, 0), &t.Fields[0].Type
		}
		found := -1
		for i := range t.Fields {
			if t.Fields[i].Name != step {
				continue
			}
			if found >= 0 {
				return nil, fault.Schema("two columns are named %q", strings.Join(steps[:n+1], "."))
			}
			found = i
		}
		if found < 0 && t.IsVariant() {
			return nil, fault.Schema("no column %q: %q is a variant, and a path cannot look inside one", strings.Join(steps, "."), strings.Join(steps[:n], "."))
		}
		if found < 0 {
			return nil, unknown(t.Fields, steps, n)
		}
		route, t = append(route, found), &t.Fields[found].Type
	}
	return route, nil
}

// Join writes steps as a path that Find reads back.
func Join(steps ...string) string {
	quoted := make([]string, len(steps))
	for i, step := range steps {
		quoted[i] = step
		if step == "" || strings.ContainsAny(step, `."`) {
			quoted[i] = `"` + strings.ReplaceAll(step, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ".")
}

// Split undoes Join. It reports false for a path whose quotes are wrong.
func Split(path string) (steps []string, ok bool) {
	for more := true; more; {
		var step string
		if strings.HasPrefix(path, `"`) {
			step, path, ok = Unquote(path)
			if !ok || path != "" && path[0] != '.' {
				return nil, false
			}
			path, more = strings.CutPrefix(path, ".")
		} else {
			step, path, more = strings.Cut(path, ".")
		}
		steps = append(steps, step)
	}
	return steps, true
}

// Unquote reads the quoted text at the front of s, whose first byte is the
// quote. Two quotes in a row stand for one.
func Unquote(s string) (text, rest string, ok bool) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		i++
		if i == len(s) || s[i] != s[0] {
			return strings.ReplaceAll(s[1:i-1], quote+quote, quote), s[i:], true
		}
	}
	return "", "", false
}

// unknown reports that step n names none of fields.
func unknown(fields []column.Field, steps []string, n int) error {
	if len(fields) == 0 && n > 0 {
		return fault.Schema("no column %q: %q has no members", strings.Join(steps, "."), strings.Join(steps[:n], "."))
	}
	hint, least := "", -1
	for _, f := range fields {
		d := min(distance(steps[n], f.Name), distance(strings.Join(steps[n:], "."), f.Name))
		if least < 0 || d < least {
			hint, least = Join(append(steps[:n:n], f.Name)...), d
		}
	}
	if least >= 0 {
		hint = fmt.Sprintf("; the nearest name is %q", hint)
	}
	return fault.Schema("no column %q%s", strings.Join(steps, "."), hint)
}

// distance is the edit distance between the fronts of a and b, ignoring case.
func distance(a, b string) int {
	const front = 64
	a, b = strings.ToLower(a[:min(len(a), front)]), strings.ToLower(b[:min(len(b), front)])
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Append adds a step to a path, which is empty above the top-level columns.
func Append(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + Join(name)
}
