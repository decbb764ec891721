// The Go in the folders beside this file is what thriftgen 1.0 wrote for it. It
// uses every name of package wire that 1.0 can print. Never generate it again.
include "other.thrift"

enum Color { RED, BLUE = 300 }

union Choice { 1: other.Empty empty }

struct Sample {
  1: required bool flag
  2: i8 tiny
  3: i16 small
  4: i32 medium
  5: i64 large
  6: double real
  7: string text
  8: binary raw
  9: uuid id
  10: Color color
  11: list<bool> flags
  12: list<i32> mediums = [1]
  13: set<i64> larges
  14: list<string> texts
  15: list<binary> raws
  16: map<bool, list<Choice>> choices
  40: optional Sample next
}
