// The base of the service that tests of compact/rpc use.
namespace go base
namespace py base

exception Refused {
  1: string reason
  2: i32 code
}

service Health {
  void ping()
  /** Adds text to what notes returns. */
  oneway void note(1: string text)
  /** Returns what note was given, and forgets it. */
  list<string> notes()
}
