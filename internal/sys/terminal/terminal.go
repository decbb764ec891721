// Package terminal tells how wide a terminal is.
package terminal

import (
	"os"
	"strconv"
)

// Width returns the cells in a line of the terminal f. If the system does not tell, that is
// what COLUMNS says, or else 0.
func Width(f *os.File) int {
	if cells := askWidth(f); cells > 0 {
		return cells
	}
	cells, _ := strconv.ParseUint(os.Getenv("COLUMNS"), 10, 16)
	return int(cells)
}
