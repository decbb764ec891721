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
	leaves, vendor, _ := cpuid(0)
	if leaves < 7 {
		return
	}
	version, _, basic := cpuid(1)
	_, structured, _ := cpuid(7)
	_, _, extended := cpuid(0x80000001)
	AVX2 = has(basic, osxsave|avx) && has(xgetbv(), xmmAndYMM) && has(structured, avx2)
	BMI2 = has(basic, popcnt) && has(structured, bmi1|bmi2) && has(extended, lzcnt)

	const intel, zen3 = 0x756e6547, 0x19 // "Genu", and a family
	family := version>>8&0xf + version>>20&0xff
	PEXT = AVX2 && BMI2 && (vendor == intel || family >= zen3)
}

func has(register, bits uint32) bool { return register&bits == bits }
