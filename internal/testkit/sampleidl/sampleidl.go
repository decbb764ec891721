// Package sampleidl holds no code. Its subpackages are generated for tests, from IDL
// that has every type and every shape that the generator treats differently.
package sampleidl

//go:generate go run ../../../cmd/thriftgen -out . every.thrift
//go:generate go run ../../../cmd/thriftgen -out . -keep-unknown older.thrift
