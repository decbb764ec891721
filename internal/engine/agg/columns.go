package agg

// Columns returns the paths that the expression reads.
func (e Expr) Columns() []string {
	if e.path == "" {
		return nil
	}
	return []string{e.path}
}
