// Messages of the shapes that services exchange.

enum TagType { TEXT, REAL, FLAG, NUMBER }

struct Tag {
  1: required string key
  2: required TagType kind
  3: optional string text
  4: optional double real
  5: optional bool flag
  6: optional i64 number
}

struct Span {
  1: required i64 trace
  2: required i64 id
  3: required i64 parent
  4: required string operation
  5: required i32 flags
  6: required i64 start
  7: required i64 duration
  8: optional list<Tag> tags
}

struct Spans { 1: required string process, 2: required list<Span> spans }

// A Cell has at most one field, and a null has none.
struct Cell {
  1: optional bool flag
  2: optional i8 tiny
  3: optional i16 small
  4: optional i32 medium
  5: optional i64 large
  6: optional double real
  7: optional string text
  8: optional binary raw
}

struct Row { 1: required list<Cell> cells }

struct Rows { 1: required list<Row> rows }

struct Table { 1: required string name, 2: map<string, string> parameters, 3: map<i32, i64> counts }

struct Tables { 1: required list<Table> tables }

struct Numbers { 1: required list<i64> values }
