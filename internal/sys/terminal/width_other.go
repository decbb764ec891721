//go:build purego || !(linux || darwin || freebsd || netbsd || dragonfly || windows)

package terminal

import "os"

func askWidth(*os.File) int { return 0 }
