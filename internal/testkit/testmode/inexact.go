//go:build race || purego

package testmode

const exact = false
