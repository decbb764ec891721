// Package le loads and stores little-endian numbers at any offset of a slice.
//
// The caller must have shown that the bytes lie within the slice's capacity.
// On amd64 and arm64 nothing checks that; elsewhere, and under the purego tag,
// a mistake panics.
package le
