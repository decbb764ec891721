//go:build !purego

package bind

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/cpu"
)

// TestStringsAtTheEndOfMemory compares the kernels with plain loops, on strings that end at
// every distance from a page that cannot be read, among bytes that are not ASCII.
func TestStringsAtTheEndOfMemory(t *testing.T) {
	size := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Munmap(memory)
	if err := syscall.Mprotect(memory[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	page := memory[:size]
	defer func(was bool) { cpu.AVX2 = was }(cpu.AVX2)
	for _, cpu.AVX2 = range []bool{cpu.AVX2, false} {
		for gap := range 2 * shortString {
			for i := range page {
				page[i] = byte('a' + i%26)
			}
			end := size - gap
			copy(page[end:], strings.Repeat("\xff", gap))
			all := []string{"", "é"}
			for n := 1; n < 2*shortString; n++ {
				all = append(all, unsafe.String(&page[end-n], n))
			}
			checkStrings(t, all)
		}
	}
}

func checkStrings(t *testing.T, all []string) {
	want := strings.Join(all, "")
	if size, isValid := measureText(rowsOf(all)); !isValid || size != int64(len(want)) {
		t.Fatalf("got %d bytes of %d, and %v", size, len(want), isValid)
	}
	var refs []ref
	for i := range all {
		refs = append(refs, rowsOf(all).ref(i))
	}
	for _, src := range []cells{rowsOf(all), cellsAt(refs)} {
		var v column.Vector
		v.Reset(&column.Type{Kind: column.String})
		e := encoder{room: len(want)}
		if m := e.addStrings(&v, src, nil); m != nil || e.room != 0 {
			t.Fatalf("got %v, and room for %d", m, e.room)
		}
		for i, s := range all {
			if string(v.Bytes(i)) != s {
				t.Fatalf("got %q for %q", v.Bytes(i), s)
			}
		}
	}
}
