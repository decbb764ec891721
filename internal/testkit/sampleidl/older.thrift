// Every, as it was before most of its fields.
struct Every { 3: optional Containers containers, 6: optional i32 level }

struct Containers { 11: optional list<Point> points }

struct Point { 1: required i32 x, 2: required i64 y }
