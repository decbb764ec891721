typedef i32 int

service Multiplier {
  int multiply(1: int a, 2: int b)
}
