package idl

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
)

// A parser descends through one file. Thrift's keywords are also used as names,
// so a word is a keyword only where one can stand. After an error the input
// seems to end, which unwinds every loop.
type parser struct {
	scanner
	tok         token
	file        *File
	negativeIDs bool
	nesting     int
}

func parse(path string, src []byte, negativeIDs bool) (*File, error) {
	base := filepath.Base(path)
	file := &File{Path: path, Name: strings.TrimSuffix(base, filepath.Ext(base))}
	p := parser{scanner: newScanner(path, src), file: file, negativeIDs: negativeIDs}
	p.next()
	for p.more() {
		p.statement()
	}
	return file, p.err
}

func (p *parser) next() token {
	t := p.tok
	p.tok = p.scan()
	return t
}

func (p *parser) more() bool { return p.err == nil && p.tok.kind != tokenEOF }

// accept consumes the given word or symbol if it is next.
func (p *parser) accept(text string) bool {
	if p.err != nil || p.tok.kind == tokenString || p.tok.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.failf(p.tok.pos, "expected %q, found %s", symbol, p.tok)
	}
}

func (p *parser) expectKind(kind tokenKind, what string) token {
	if p.tok.kind != kind {
		p.failf(p.tok.pos, "expected %s, found %s", what, p.tok)
	}
	return p.next()
}

// until reports whether another item comes before the closing symbol, which it consumes.
func (p *parser) until(closing string) bool {
	if p.tok.kind == tokenEOF {
		p.expect(closing)
	}
	return p.err == nil && !p.accept(closing)
}

func (p *parser) separator() { _ = p.accept(",") || p.accept(";") }

// nest enters one more level of a recursive rule; the caller runs the result to leave it.
func (p *parser) nest() func() {
	p.nesting++
	if p.nesting > MaxNesting {
		p.failf(p.tok.pos, "nested more than %d deep", MaxNesting)
	}
	return func() { p.nesting-- }
}

func (p *parser) decl(doc, what string) Decl {
	t := p.expectKind(tokenName, "the name of "+what)
	if strings.Contains(t.text, ".") {
		p.failf(t.pos, "the name of %s cannot have a dot: %s", what, t)
	}
	return Decl{Name: t.text, Doc: doc, Pos: t.pos, File: p.file}
}

// retired maps what Thrift has dropped to what replaces it.
var retired = map[string]string{
	"senum": "string", "slist": "string",
	"php_namespace": "namespace php", "xsd_namespace": "namespace xsd", "cpp_namespace": "namespace cpp",
	"java_package": "namespace java", "py_module": "namespace py", "perl_package": "namespace perl",
	"ruby_namespace": "namespace rb", "csharp_namespace": "namespace netstd",
}

func (p *parser) refuseRetired(t token) {
	if instead, ok := retired[t.text]; ok {
		p.failf(t.pos, "%s is no longer part of Thrift; write %s instead", t.text, instead)
	}
}

func (p *parser) statement() {
	f, t := p.file, p.tok
	switch {
	case p.accept("include"):
		path := p.expectKind(tokenString, "a file name in quotes")
		f.Includes = append(f.Includes, &Include{Pos: path.pos, Path: path.text})
	case p.accept("cpp_include"):
		p.expectKind(tokenString, "a file name in quotes")
	case p.accept("namespace"):
		p.namespace(t.doc)
	case p.accept("typedef"):
		typ := p.typ()
		f.Typedefs = append(f.Typedefs, &Typedef{Decl: p.decl(t.doc, "a typedef"), Type: typ})
		p.annotations()
		p.separator()
	case p.accept("const"):
		c := &Const{Type: p.typ()}
		c.Decl = p.decl(t.doc, "a constant")
		p.expect("=")
		c.Value = p.value()
		p.separator()
		f.Consts = append(f.Consts, c)
	case p.accept("enum"):
		f.Enums = append(f.Enums, p.enum(t.doc))
	case p.accept("struct"), p.accept("union"), p.accept("exception"):
		f.Structs = append(f.Structs, p.structure(t))
	case p.accept("service"):
		f.Services = append(f.Services, p.service(t.doc))
	case p.accept(";"), p.accept(","):
		p.failf(t.pos, "Thrift allows no %s here; remove it", t)
	default:
		p.refuseRetired(t)
		p.failf(t.pos, "expected a definition such as struct, enum or service, found %s", t)
	}
}

func (p *parser) namespace(doc string) {
	language := "*"
	if !p.accept("*") {
		language = p.expectKind(tokenName, "a language").text
	}
	name := p.expectKind(tokenName, "a namespace")
	if language == "go" || language == "*" && p.file.Namespace.Name == "" {
		p.file.Namespace = Decl{Name: name.text, Doc: doc, Pos: name.pos, File: p.file}
	}
	p.annotations()
}

// annotations returns the value of go.tag, if it is among them. No other means anything to Go.
func (p *parser) annotations() (goTag token) {
	if !p.accept("(") {
		return goTag
	}
	for p.until(")") {
		name := p.expectKind(tokenName, "the name of an annotation")
		if p.accept("=") {
			value := p.expectKind(tokenString, "an annotation's value in quotes")
			if name.text == "go.tag" {
				goTag = value
			}
		}
		p.separator()
	}
	return goTag
}

func (p *parser) enum(doc string) *Enum {
	e := &Enum{Decl: p.decl(doc, "an enum")}
	p.expect("{")
	for n := int64(0); p.until("}"); n++ {
		v := &EnumValue{Decl: p.decl(p.tok.doc, "an enum value")}
		if p.accept("=") {
			n = p.integer(p.expectKind(tokenNumber, "an integer"))
		}
		v.Value = int32(n)
		if int64(v.Value) != n {
			p.failf(v.Pos, "%s is %d, which does not fit in an i32", v.Name, n)
		}
		p.annotations()
		p.separator()
		e.Values = append(e.Values, v)
	}
	p.annotations()
	return e
}

func (p *parser) structure(keyword token) *Struct {
	s := &Struct{Decl: p.decl(keyword.doc, "the "+keyword.text), Union: keyword.text == "union", Exception: keyword.text == "exception"}
	p.accept("xsd_all")
	s.Fields = p.fields("{", "}")
	if s.Union {
		makeOptional(s.Fields)
	}
	p.annotations()
	return s
}

func makeOptional(fields []*Field) {
	for _, f := range fields {
		f.Required, f.Optional = false, true
	}
}

func (p *parser) fields(opening, closing string) (fields []*Field) {
	defer p.nest()()
	p.expect(opening)
	implicit := int64(-1)
	for p.until(closing) {
		first, id := p.tok, implicit
		if first.kind == tokenNumber {
			if written := p.integer(p.next()); written > 0 || p.negativeIDs {
				id = written
			}
			p.expect(":")
		}
		if id <= 0 {
			implicit = id - 1
		}
		if id < math.MinInt16 || id > math.MaxInt16 {
			p.failf(first.pos, "field id %d does not fit in 16 bits", id)
		}
		fields = append(fields, p.field(first.doc, int16(id)))
	}
	return fields
}

func (p *parser) field(doc string, id int16) *Field {
	f := &Field{ID: id, Required: p.accept("required")}
	f.Optional = !f.Required && p.accept("optional")
	f.Type = p.typ()
	f.Reference = p.accept("&")
	f.Decl = p.decl(doc, "a field")
	if p.accept("=") {
		f.Default = p.value()
	}
	p.accept("xsd_optional")
	p.accept("xsd_nillable")
	if p.accept("xsd_attrs") {
		p.fields("{", "}")
	}
	f.Tags = p.tags(p.annotations())
	p.separator()
	return f
}

func (p *parser) service(doc string) *Service {
	s := &Service{Decl: p.decl(doc, "a service")}
	if p.accept("extends") {
		s.base = p.expectKind(tokenName, "the name of a service")
	}
	p.expect("{")
	for p.until("}") {
		s.Methods = append(s.Methods, p.method())
	}
	p.annotations()
	return s
}

func (p *parser) method() *Method {
	doc := p.tok.doc
	m := &Method{Oneway: p.accept("oneway") || p.accept("async")}
	if !p.accept("void") {
		m.Returns = p.typ()
	}
	m.Decl = p.decl(doc, "a method")
	m.Args = &Struct{Decl: m.Decl, Fields: p.fields("(", ")")}
	for _, f := range m.Args.Fields {
		f.Optional = false // as in Apache's compiler
	}
	if p.accept("throws") {
		m.Throws = p.fields("(", ")")
		makeOptional(m.Throws)
	}
	if m.Oneway && len(m.Throws) > 0 {
		p.failf(m.Pos, "oneway method %s gets no reply, so it cannot throw", m.Name)
	}
	if m.Oneway {
		m.Returns = nil // Apache's compiler only warns
	}
	m.Result = &Struct{Decl: m.Decl}
	if m.Returns != nil {
		success := &Field{Decl: Decl{Name: "success", Pos: m.Pos, File: p.file}, Optional: true, Type: m.Returns}
		m.Result.Fields = []*Field{success}
	}
	m.Result.Fields = append(m.Result.Fields, m.Throws...)
	p.annotations()
	p.separator()
	return m
}

var builtins = map[string]Kind{"bool": Bool, "byte": I8, "i8": I8, "i16": I16, "i32": I32, "i64": I64,
	"double": Double, "string": String, "binary": Binary, "uuid": UUID, "list": List, "set": Set, "map": Map}

func (p *parser) typ() *Type {
	defer p.nest()()
	name := p.expectKind(tokenName, "a type")
	p.refuseRetired(name)
	t := &Type{Kind: builtins[name.text], name: name.text, pos: name.pos}
	if p.err == nil && (t.Kind == List || t.Kind == Set || t.Kind == Map) {
		p.cppType()
		p.expect("<")
		if t.Kind == Map {
			t.Key = p.typ()
			p.expect(",")
		}
		t.Elem = p.typ()
		p.expect(">")
		p.cppType()
	}
	p.annotations()
	return t
}

func (p *parser) cppType() {
	if p.accept("cpp_type") {
		p.expectKind(tokenString, "a C++ type in quotes")
	}
}

// integer reads a decimal or hexadecimal number. A leading zero does not mean octal.
func (p *parser) integer(t token) int64 {
	base := 10
	if strings.Contains(t.text, "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(t.text, base, 64)
	if err != nil {
		p.failf(t.pos, "%s is not an integer of 64 bits", t.text)
	}
	return n
}

func (p *parser) value() *Value {
	defer p.nest()()
	t := p.tok
	v := &Value{pos: t.pos}
	switch {
	case p.accept("["):
		for v.form = listForm; p.until("]"); p.separator() {
			v.Elems = append(v.Elems, p.value())
		}
	case p.accept("{"):
		for v.form = mapForm; p.until("}"); p.separator() {
			v.Keys = append(v.Keys, p.value())
			p.expect(":")
			v.Elems = append(v.Elems, p.value())
		}
	case p.accept("true"):
		v.Int = 1
	case p.accept("false"):
	case t.kind == tokenString:
		v.form, v.Text = stringForm, p.next().text
	case t.kind == tokenName:
		v.form, v.Text = nameForm, p.next().text
	case t.kind != tokenNumber:
		p.failf(t.pos, "expected a value, found %s", t)
	case strings.Contains(t.text, "0x") || !strings.ContainsAny(t.text, ".eE"):
		v.Int = p.integer(p.next())
	default:
		var err error
		v.form = floatForm
		v.Float, err = strconv.ParseFloat(p.next().text, 64)
		if err != nil {
			p.failf(t.pos, "%s does not fit in a double", t.text)
		}
	}
	return v
}
