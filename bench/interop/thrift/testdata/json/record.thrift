// A field for each way in which Apache's Go types differ from ours.
enum Size { SMALL, LARGE = 5 }

typedef Size Alias // loses the methods that write a name
typedef map<string, i64> Counts

struct Part { 1: required string name, 2: optional Counts counts }

union Either { 1: i64 number, 2: map<string, string> labels }

struct Record {
  1: required i64 id
  2: optional double ratio
  3: optional i32 absent
  4: binary blob
  5: uuid key
  6: Size size
  7: optional Alias alias
  8: list<i8> tinies
  9: set<string> words
  10: Part part
  11: Part no_part
  12: Either either
  13: map<string, Part> by_name
  14: map<i64, list<double>> by_number
  15: map<Size, uuid> by_size
  16: map<Alias, Alias> by_alias
  17: map<binary, binary> by_blob
  18: list<map<i8, map<string, bool>>> nested
  19: map<string, string> none
  20: string secret (go.tag = 'json:"-"')
  21: optional i64 big (go.tag = 'json:"large,string,omitempty"')
}
