package wire

// Each generated file that imports this package names one constant below: that of
// the version of the contract it was written for. Code of any other version
// fails to compile, and the compiler's message has the constant's name.
//
// When generated code starts to need something new, add the next constant and
// have the generator print that. Delete a constant only together with the last
// support for its version.

// SupportsGeneratedCodeVersion1 also covers the output of thriftgen 1.0, which
// names no version. testdata/released has a sample of it.
const SupportsGeneratedCodeVersion1 = true

// SupportsGeneratedCodeVersion2 is for code that has a [Table] for each struct.
const SupportsGeneratedCodeVersion2 = true
