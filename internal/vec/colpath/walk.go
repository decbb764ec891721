package colpath

import (
	"iter"

	"github.com/colophon/colophon/columnar/column"
)

// A Node is a field at any depth of a schema.
type Node struct {
	*column.Field
	// Key is the same for the same field in any schema, wherever it stands. Unlike
	// Path, it tells a list from its elements.
	Key  string
	Path string
	Leaf int // its number among the leaves, or -1 if it has children
}

// Walk yields the fields of s depth first, each before its children.
func Walk(s column.Schema) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		leaves := 0
		var visit func(parent Node) bool
		visit = func(parent Node) bool {
			for i := range parent.Type.Fields {
				n := parent.Child(i)
				if len(n.Type.Fields) == 0 {
					n.Leaf = leaves
					leaves++
				}
				if !yield(n) || !visit(n) {
					return false
				}
			}
			return true
		}
		visit(Root(s))
	}
}

// Root returns the struct whose members are the columns of s.
func Root(s column.Schema) Node {
	return Node{Field: &column.Field{Type: column.Type{Kind: column.Struct, Fields: s.Fields}}, Leaf: -1}
}

// Child returns one of n's fields, with no leaf number.
func (n Node) Child(i int) Node {
	child := Node{Field: &n.Type.Fields[i], Key: n.Key + ".", Path: n.Path, Leaf: -1}
	step := Join(child.Name)
	switch n.Type.Kind {
	case column.List:
		return child
	case column.Map:
		step = [...]string{"key", "value"}[i]
	}
	if n.Key != "" {
		child.Path += "."
	}
	child.Key += step
	child.Path += step
	return child
}

// Index returns the nodes of s by their keys.
func Index(s column.Schema) map[string]Node {
	nodes := map[string]Node{}
	for n := range Walk(s) {
		nodes[n.Key] = n
	}
	return nodes
}
