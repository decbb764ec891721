package gogen

import (
	"cmp"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// initialisms are the words that Go writes in capitals.
var initialisms = strings.Fields(`ACL ALP API ASCII BSON CPU CRC CRS CSS CSV DB DDL DNS EOF GUID HTML HTTP HTTPS ID IEEE IO IP
	JSON LZ4 LZO QPS RAM RLE RPC SLA SMTP SQL SSH SSL TCP TLS TTL UDP UI UID URI URL UTC UTF8 UUID VM XML`)

var wordPattern = regexp.MustCompile(`[A-Z]*[a-z0-9]*`)

// exported spells an IDL name in Go's style. The result has no underscore.
func exported(name string) string {
	shouting := name == strings.ToUpper(name)
	var out strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		if shouting {
			part = strings.ToLower(part)
		}
		for _, word := range wordPattern.FindAllString(part, -1) {
			switch upper := strings.ToUpper(word); {
			case slices.Contains(initialisms, upper):
				out.WriteString(upper)
			case upper == "IDS":
				out.WriteString("IDs")
			case word != "":
				out.WriteString(upper[:1] + word[1:])
			}
		}
	}
	if !token.IsExported(out.String()) {
		return "X" + out.String()
	}
	return out.String()
}

// typeName is exported for a type or service, where capitals alone are an abbreviation.
func typeName(name string) string {
	if token.IsExported(name) && name == strings.ToUpper(name) && !strings.Contains(name, "_") {
		return name
	}
	return exported(name)
}

// paramName spells an IDL name as a parameter.
func paramName(name string) string {
	name = exported(name)
	capitals := len(name) - len(strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if capitals > 1 && capitals < len(name) && !strings.HasPrefix(name, "IDs") && name[capitals] >= 'a' {
		capitals-- // the last one starts the next word
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

func isGoWord(name string) bool { return token.IsKeyword(name) || types.Universe.Lookup(name) != nil }

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier makes a package or file name that the go command accepts.
func identifier(name string) string {
	name = strings.Trim(notInIdentifier.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] <= '9' {
		return "x" + name
	}
	if token.IsKeyword(name) || slices.Contains([]string{"main", "init", "internal", "testdata", "vendor"}, name) {
		return name + "_"
	}
	return name
}

// A role is one of the Go names that a declaration gives rise to. In a clash the
// lower role keeps its name.
type role int

const (
	asType role = iota // also a field or a method
	asConst
	asEnumValue
	asClient
	asConstructor // of a struct or client
	asProcessor
	asGetter
	asParam
)

type nameKey struct {
	decl *idl.Decl
	role role
}

// A claim asks for a name in a scope.
type claim struct {
	nameKey
	want  string
	owner string // an enum value's enum
}

// names holds every Go name of a run.
type names map[nameKey]string

// settle names the claims of one scope. Where several want one name they are
// ordered by role, then by IDL name and file name; each gets one more trailing
// underscore than the one before. Nothing depends on the order of declaration.
func (n names) settle(claims []claim, reserved func(string) bool) {
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.owner, b.owner),
			cmp.Compare(a.decl.Name, b.decl.Name), cmp.Compare(a.decl.File.Name, b.decl.File.Name))
	})
	taken := map[string]bool{}
	for _, c := range claims {
		name := c.want
		for taken[name] || reserved(name) {
			name += "_"
		}
		taken[name], n[c.nameKey] = true, name
	}
}

func oneOf(words ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(words, name) }
}

func claimFor(d *idl.Decl, r role, want string) claim {
	return claim{nameKey: nameKey{d, r}, want: want}
}

// settlePackage names the top level of a package.
func (n names) settlePackage(files []*idl.File) {
	var claims []claim
	for _, f := range files {
		for _, t := range f.Typedefs {
			claims = append(claims, claimFor(&t.Decl, asType, typeName(t.Name)))
		}
		for _, c := range f.Consts {
			claims = append(claims, claimFor(&c.Decl, asConst, exported(c.Name)))
		}
		for _, e := range f.Enums {
			claims = append(claims, claimFor(&e.Decl, asType, typeName(e.Name)))
			for _, v := range e.Values {
				// The prefix lets the value's own name start with a digit.
				want := typeName(e.Name) + exported("X_" + v.Name)[1:]
				claims = append(claims, claim{nameKey{&v.Decl, asEnumValue}, want, e.Name})
			}
		}
		for _, s := range f.Structs {
			claims = append(claims, claimFor(&s.Decl, asType, typeName(s.Name)))
			if len(initialized(s)) > 0 {
				claims = append(claims, claimFor(&s.Decl, asConstructor, "New"+typeName(s.Name)))
			}
			n.settleStruct(s)
		}
		for _, s := range f.Services {
			name := typeName(s.Name)
			claims = append(claims, claimFor(&s.Decl, asType, name), claimFor(&s.Decl, asClient, name+"Client"),
				claimFor(&s.Decl, asConstructor, "New"+name+"Client"), claimFor(&s.Decl, asProcessor, "New"+name+"Processor"))
		}
	}
	n.settle(claims, oneOf())
}

// textMethod returns the method that gives a struct's %v: Format where that
// leaves a field its name, and otherwise String.
func textMethod(s *idl.Struct) string {
	has := func(name string) bool {
		return slices.ContainsFunc(s.Fields, func(f *idl.Field) bool { return exported(f.Name) == name })
	}
	if has("String") && !has("Format") {
		return "Format"
	}
	return "String"
}

func (n names) settleStruct(s *idl.Struct) {
	var claims []claim
	for _, f := range s.Fields {
		claims = append(claims, claimFor(&f.Decl, asType, exported(f.Name)))
		if f.Optional && f.Default != nil {
			claims = append(claims, claimFor(&f.Decl, asGetter, "Get"+exported(f.Name)))
		}
	}
	methods := []string{"Clone", "Equal", "MarshalJSON", "DecodeThrift", "DescribeThrift", "EncodeThrift", textMethod(s)}
	if s.Exception {
		methods = append(methods, "Error")
	}
	n.settle(claims, oneOf(methods...))
}

// standardMethods are the names for which go vet demands a signature.
var standardMethods = strings.Fields(`GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadRune
	UnmarshalJSON UnmarshalXML UnreadByte UnreadRune WriteByte`)

// settleService names a service's methods, which yield to inherited ones.
func (n names) settleService(s *idl.Service) {
	reserved := slices.Clone(standardMethods)
	if s.Base != nil {
		n.settleService(s.Base)
	}
	for base := s.Base; base != nil; base = base.Base {
		for _, m := range base.Methods {
			reserved = append(reserved, n[nameKey{&m.Decl, asType}])
		}
	}
	var claims []claim
	for _, m := range s.Methods {
		claims = append(claims, claimFor(&m.Decl, asType, exported(m.Name)))
		n.settleStruct(m.Args)
		n.settleStruct(m.Result)
		var params []claim
		for _, f := range m.Args.Fields {
			params = append(params, claimFor(&f.Decl, asParam, paramName(f.Name)))
		}
		n.settle(params, func(name string) bool {
			return isGoWord(name) || oneOf("c", "ctx", "err", "result", "rpc")(name)
		})
	}
	n.settle(claims, oneOf(reserved...))
	for _, m := range s.Methods {
		suffix := n[nameKey{&s.Decl, asType}] + "_" + n[nameKey{&m.Decl, asType}]
		n[nameKey{&m.Args.Decl, asType}], n[nameKey{&m.Result.Decl, asType}] = "_args"+suffix, "_result"+suffix
	}
}
