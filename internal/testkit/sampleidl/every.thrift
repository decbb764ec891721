typedef i64 Instant

enum Color { RED, GREEN = 2, BLUE = 300, BLACK = -1 }

struct Point { 1: required i32 x, 2: required i64 y, 4: Color color }

union Choice { 1: bool flag, 2: binary raw, 3: Point point, 40: list<i32> numbers }

struct Scalars {
  1: required bool flag
  2: required i8 tiny
  3: required i16 small
  4: required i32 medium
  5: required Instant large
  6: required double real
  7: required string text
  8: required binary raw
  9: required uuid id
  10: required Color color
}

struct Optionals {
  1: optional bool flag
  2: optional i8 tiny
  3: optional i16 small
  4: optional i32 medium = 7
  5: optional i64 large
  6: optional double real
  7: optional string text
  8: optional binary raw
  30: optional uuid id
  31: optional Color color
  32767: optional Point point
}

struct Containers {
  1: optional list<bool> flags
  2: optional list<i8> tinies
  3: optional set<i16> smalls
  4: optional list<i32> mediums
  5: optional set<i64> larges
  6: optional list<double> reals
  7: optional list<string> texts
  8: optional list<binary> raws
  9: optional list<uuid> ids
  10: optional list<Color> colors
  11: optional list<Point> points
  12: optional map<string, bool> switches
  13: optional map<Point, set<binary>> by_point
  14: optional map<list<i64>, map<i8, double>> by_list
  15: optional list<list<Choice>> grid
}

struct Every {
  1: required Scalars scalars
  2: optional Optionals optionals
  3: Containers containers
  4: optional Choice choice
  5: optional list<Every> children
  6: i32 level = 3
  string first_implicit
  bool second_implicit
}

// The structs below are as small as a test of one rule needs.

struct Key { 1: optional i32 key }

struct Second { 2: optional i32 n }

struct Tree { 1: optional Tree left, 2: optional list<Tree> rest }

struct Sparse { 1: list<Optionals> rows }
