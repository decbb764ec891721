// Package direct reads and writes the binary protocol straight from and to the
// memory of generated structs, at offsets that it derives from their tables.
//
// It takes only the common case: valid input or a valid value, within the limits, of
// structs that all have tables. For anything else it gives up without saying why, and
// its caller translates through the compact protocol, which has every rule and
// every message. Under the purego tag it always gives up.
package direct
