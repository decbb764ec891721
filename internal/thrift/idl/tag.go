package idl

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tagPattern matches the first pair of a struct tag, as package reflect reads it.
var tagPattern = regexp.MustCompile(`^\s*([^\x00- :"\x7f]+):("(?:[^"\\]|\\.)*")`)

// tags splits the value of go.tag into its pairs. Like package reflect, it takes
// the first of two with one key, and stops at what is not a pair.
func (p *parser) tags(goTag token) (tags []Tag) {
	for rest := goTag.text; strings.TrimSpace(rest) != ""; {
		pair := tagPattern.FindStringSubmatch(rest)
		if pair == nil {
			p.file.warnf(goTag.pos, `go.tag has %q, which is not of the form key:"value" and is left out`, rest)
			break
		}
		rest = rest[len(pair[0]):]
		value, err := strconv.Unquote(pair[2])
		if err != nil {
			p.file.warnf(goTag.pos, "go.tag has %q, which is not a Go string and is left out", pair[2])
		} else if !slices.ContainsFunc(tags, func(t Tag) bool { return t.Key == pair[1] }) {
			tags = append(tags, Tag{pair[1], value})
		}
	}
	return tags
}

// checkTags warns of a tag that works on the pointer that Apache's Go code has for an optional field.
func (r *resolver) checkTags(f *Field) {
	for _, tag := range f.Tags {
		if tag.Key == "json" && f.Optional && slices.Contains(strings.Split(tag.Value, ",")[1:], "string") {
			r.file.warnf(f.Pos, "encoding/json does not apply the option string to the optional field %s; a number is read from quotes, but written without", f.Name)
		}
	}
}
