//go:build !purego

package cpu

func cpuid(leaf uint32) (a, b, c uint32)
func xgetbv() uint32

func init() {
	const (
		popcnt, osxsave, avx = 1 << 23, 1 << 27, 1 << 28 // leaf 1, ECX
		bmi1, avx2, bmi2     = 1 << 3, 1 << 5, 1 << 8    // leaf 7, EBX
		lzcnt                = 1 << 5                    // leaf 0x80000001, ECX
		xmmAndYMM            = 6                         // registers that the system saves
	)
	if leaves, _, _ := cpuid(0); leaves < 7 {
		return
	}
	_, _, basic := cpuid(1)
	_, structured, _ := cpuid(7)
	_, _, extended := cpuid(0x80000001)
	AVX2 = has(basic, osxsave|avx) && has(xgetbv(), xmmAndYMM) && has(structured, avx2)
	BMI2 = has(basic, popcnt) && has(structured, bmi1|bmi2) && has(extended, lzcnt)
}

func has(register, bits uint32) bool { return register&bits == bits }
