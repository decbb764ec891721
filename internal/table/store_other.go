//go:build !unix

package table

import "os"

func openOnDisk(name string) (*os.File, error) { return os.Open(name) }
