include "2-base.thrift"
include "keys.thrift"
include "sibling.thrift"
include "wide.thrift"

namespace go example.top

typedef binary Cell
typedef map<string, i32> Row
typedef list<Row> Rows
typedef keys.Pair Alias

struct Key { 1: string s }

struct Maps {
  1: optional map<list<i64>, string> by_list
  2: optional map<Cell, Cell> by_cell
  3: optional map<Key, i32> by_struct
  4: optional set<Key> structs
  5: optional Rows rows
  6: optional Alias alias
}

// Two types called Key, one a struct and one a string.
struct Both { 1: list<Key> ours, 2: list<keys.Key> theirs, 3: sibling.Near near }

struct Accessors { 1: optional i32 cap = 4, 2: optional bool isSetCap, 3: optional bool get_cap }

exception Methods { 1: string error, 2: i32 size, 3: bool reset, 4: i32 clone, 5: i32 string, 6: i32 equal }

struct Folded { 1: i32 row_id, 2: i32 rowId, 3: i32 _row }
struct Reversed { 3: i32 _row, 2: i32 rowId, 1: i32 row_id }

service S { void f(1: i32 type, 2: i32 range, 3: i32 func, 4: bool append, 5: i32 err) }
struct SClient {}
enum E { A = 1, MAX = 1 }
struct EA {}

struct Ping { 1: optional Pong pong, 2: optional list<Ping> kids }
struct Pong { 1: Ping ping }

struct Failure { 1: optional Methods why }

struct Nil {}
union U { 1: bool b, 2: binary raw, 3: Nil n }

struct Defaults { 1: i32 n = -1, 2: optional map<string, i64> m = {"a": 1}, 3: list<byte> bytes = [-1] }
struct Batch { 1: list<Defaults> items }

const list<double> NUMBERS = [1, -0x1F, +.5, 1e-3, 010]
const Accessors ZERO = {"cap": 0}
const uuid ID = "00112233-4455-6677-8899-aabbccddeeff"

/**
 * func init() { panic("a comment became code") }
 *go:build ignore
 * +build ignore
 *line nowhere.go:1
 */
const string TRICKY = "\"; func init() { panic(`a string became code`) } //\n*/"

// */ func init() { panic("a comment became code") } /*
struct Annotated { 1: i32 n (go.tag = "`; func init() { panic(0) }") }

struct Tagged {
  1: string secret (go.tag = "json:\"-\"")
  2: optional i32 count (go.tag = 'db:"n" json:"total,omitempty" db:"again"')
  3: i64 id (other = "x", go.tag = 'json:"id,string"')
  4: list<i32> rest (go.tag = 'json:",omitempty"')
  5: string text (go.tag = 'note:"`; func init() { panic(0) }\\n" json:"text,string"')
}

// These have no order, and are the keys of something that has none.
struct Bag { 1: set<string> words, 2: map<double, uuid> ids, 3: U u }
struct Bags { 1: set<Bag> bags }
