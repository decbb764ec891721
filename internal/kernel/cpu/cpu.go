// Package cpu says which instruction sets the assembly kernels may use.
package cpu

// AVX2 and BMI2 are false off amd64 and under the purego tag. BMI2 includes
// BMI1, LZCNT and POPCNT. Tests may clear them to reach the portable code.
var AVX2, BMI2 bool

// PEXT implies both, and that PEXT and PDEP are not in microcode, as they are on AMD before Zen 3.
var PEXT bool
