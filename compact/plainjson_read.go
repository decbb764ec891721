package compact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// unmarshalPlain reads JSON into what pointer points to, by the rules of encoding/json.
// It also takes an object for a slice of entries, and a number or a bool in quotes.
func unmarshalPlain(text []byte, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	if !json.Valid(text) { // which also bounds the nesting
		return json.Unmarshal(text, new(json.RawMessage))
	}
	if isPlainLeaf(v) {
		return setPlainLeaf(text, v)
	}
	return readPlain(json.NewDecoder(bytes.NewReader(text)), v)
}

func isPlainLeaf(v reflect.Value) bool {
	kind := shapeOf(v.Type()).kind
	return kind == reflect.Invalid || kind == reflect.Float64
}

func setPlainLeaf(text []byte, v reflect.Value) error {
	var inner string
	isNumber := v.Type().PkgPath() == "" && (v.CanInt() || v.CanFloat() || v.Kind() == reflect.Bool)
	if isNumber && text[0] == '"' && json.Unmarshal(text, &inner) == nil {
		if v.CanFloat() && slices.Contains([]string{"NaN", "+Inf", "-Inf", "Infinity", "-Infinity"}, inner) {
			x, err := strconv.ParseFloat(inner, 64)
			v.SetFloat(x)
			return err
		}
		if inner != "null" && json.Valid([]byte(inner)) {
			text = []byte(inner)
		}
	}
	return json.Unmarshal(text, v.Addr().Interface())
}

func readPlain(d *json.Decoder, v reflect.Value) error {
	if isPlainLeaf(v) {
		var text json.RawMessage
		if err := d.Decode(&text); err != nil {
			return err
		}
		return setPlainLeaf(text, v)
	}
	token, err := d.Token()
	if err != nil {
		return err
	}
	if token == nil {
		if v.Kind() != reflect.Struct {
			v.SetZero()
		}
		return nil
	}
	if v.Kind() == reflect.Pointer && v.IsNil() {
		v.Set(reflect.New(v.Type().Elem()))
	}
	switch v = reflect.Indirect(v); {
	case v.Kind() == reflect.Struct && token == json.Delim('{'):
		err = readPlainStruct(d, v)
	case v.Kind() == reflect.Slice && token == json.Delim('['):
		err = readPlainElements(d, v, readPlain)
	case v.Kind() == reflect.Slice && token == json.Delim('{') && shapeOf(v.Type().Elem()).entry:
		err = readPlainElements(d, v, readPlainMember)
	default:
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.40q", fmt.Sprint(token)), Type: v.Type()}
	}
	if err == nil {
		_, err = d.Token() // the closing bracket
	}
	return err
}

func readPlainElements(d *json.Decoder, v reflect.Value, read func(*json.Decoder, reflect.Value) error) (err error) {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for n := 0; d.More() && err == nil; n++ {
		v.Grow(1)
		v.SetLen(n + 1)
		err = read(d, v.Index(n))
	}
	return err
}

// readPlainMember reads one member of an object as an entry.
func readPlainMember(d *json.Decoder, entry reflect.Value) error {
	name, err := d.Token()
	if err != nil {
		return err
	}
	key := entry.Field(0)
	if key.Type() == reflect.TypeFor[[]byte]() { // Apache's Go code has strings for these keys
		key.SetBytes([]byte(name.(string)))
	} else {
		quoted, _ := json.Marshal(name) // a string cannot fail
		if err := unmarshalPlain(quoted, key.Addr().Interface()); err != nil {
			return err
		}
	}
	return readPlain(d, entry.Field(1))
}

func readPlainStruct(d *json.Decoder, v reflect.Value) error {
	shape := shapeOf(v.Type())
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		name := token.(string)
		i := slices.IndexFunc(shape.fields, func(f plainField) bool { return f.name == name })
		if i < 0 {
			i = slices.IndexFunc(shape.fields, func(f plainField) bool { return strings.EqualFold(f.name, name) })
		}
		switch {
		case i < 0 && shape.entry:
			err = fmt.Errorf("an entry of a map has a key and a value, and no %.40q", name)
		case i < 0:
			err = d.Decode(new(json.RawMessage))
		default:
			err = readPlainField(d, v, shape.fields[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readPlainField(d *json.Decoder, parent reflect.Value, f plainField) error {
	v := parent.Field(f.index)
	err := readPlain(d, v)
	if err == nil && f.quoted && v.Kind() == reflect.String && v.Len() > 0 {
		err = json.Unmarshal([]byte(v.String()), v.Addr().Interface())
	}
	if mismatch, ok := err.(*json.UnmarshalTypeError); ok {
		mismatch.Struct = parent.Type().Name()
		mismatch.Field = strings.TrimSuffix(f.name+"."+mismatch.Field, ".")
	}
	return err
}
