// The service that tests and benchmarks of compact/rpc use.
namespace go probe
namespace py probe

include "base.thrift"

typedef i32 int

enum Side { BUY = 1, SELL = 2 }

struct Order {
  1: required i64 id
  2: required string symbol
  3: required Side side
  4: required double price
  5: required i32 quantity
  6: required bool open
  7: required i64 placed
  8: optional string account
}

union Choice {
  1: i64 number
  2: string text
}

/** Everything has a field of every type. */
struct Everything {
  1: bool yes
  2: bool no
  3: i8 tiny
  4: i16 small
  5: i32 medium
  6: i64 large
  7: double real
  8: string text
  9: binary blob
  10: uuid key
  11: Side side
  12: list<bool> flags
  13: set<i16> members
  14: map<string, list<i64>> series
  15: map<i32, double> empty
  16: list<Order> orders
  17: optional Choice choice
  18: optional i32 absent
  19: list<map<bool, set<i8>>> nested
  20: optional base.Refused why
  300: list<double> far
}

exception Overflow {
  1: i64 product
}

service Probe extends base.Health {
  /** Throws Overflow if the product is no int. */
  int multiply(1: int a, 2: int b) throws (1: Overflow overflow)
  Everything echo(1: Everything value)
  list<Order> relay(1: list<Order> orders)
  /** Throws Refused for "refuse", Overflow for "overflow", and fails for anything else but "". */
  void fail(1: string how) throws (1: base.Refused refused, 2: Overflow overflow)
}
